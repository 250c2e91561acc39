package crypt

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"bobbin/adapters/internal/sasl"
	"bobbin/adapters/services/spark/internal/wire"
)

// largestPiece is far above the 64 KiB that Spark wraps at a time, unless a job says otherwise.
const largestPiece = 1 << 20

// Spark gives Java no protocol's name, and Java spells that out.
var saslService = sasl.Service{Protocol: "null", Host: "default"}

// NewSASL returns the server's side of one exchange, which offers privacy and may demand it.
func NewSASL(secret []byte, demandPrivacy bool) *sasl.DigestServer {
	accepted := []sasl.Protection{sasl.Privacy}
	if !demandPrivacy {
		accepted = append(accepted, sasl.Authentication)
	}
	return sasl.NewDigestServer(saslService, accepted, func(string) (string, error) { return saslPassword(secret), nil })
}

// saslPassword is base64 as Netty writes it, in lines.
func saslPassword(secret []byte) string {
	lines := slices.Chunk(base64.StdEncoding.AppendEncode(nil, secret), 76)
	return string(bytes.Join(slices.Collect(lines), []byte("\n")))
}

// saslLayer puts each wrapped piece in a frame of its own.
type saslLayer struct {
	in     io.Reader
	layer  sasl.Layer
	opened []byte
}

// OverSASL returns the layer of an exchange that has agreed on privacy.
func OverSASL(in io.Reader, layer sasl.Layer) Layer { return &saslLayer{in: in, layer: layer} }

func (l *saslLayer) Seal(out, plain []byte) []byte {
	for piece := range slices.Chunk(plain, l.layer.MaxMessage()) {
		wrapped, _ := l.layer.Wrap(piece) // which DIGEST-MD5 always can
		out = append(binary.BigEndian.AppendUint64(out, uint64(wire.LengthSize+len(wrapped))), wrapped...)
	}
	return out
}

func (l *saslLayer) Read(into []byte) (n int, err error) {
	for len(l.opened) == 0 && err == nil {
		l.opened, err = l.readPiece()
	}
	n = copy(into, l.opened)
	l.opened = l.opened[n:]
	return n, err
}

func (l *saslLayer) readPiece() ([]byte, error) {
	var length uint64
	if err := binary.Read(l.in, binary.BigEndian, &length); err != nil {
		return nil, err
	}
	if length < wire.LengthSize || length > largestPiece {
		return nil, fmt.Errorf("a piece under SASL's privacy claims %d bytes, and the limit is %d", length, largestPiece)
	}
	wrapped, err := readArriving(l.in, int(length-wire.LengthSize))
	if err != nil {
		return nil, err
	}
	return l.layer.Unwrap(wrapped)
}
