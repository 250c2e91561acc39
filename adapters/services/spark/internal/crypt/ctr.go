package crypt

import (
	"crypto/cipher"
	"encoding/binary"
	"io"
	"slices"

	"bobbin/adapters/services/spark/internal/wire"
)

// ctrLayer is one stream each way. It has no integrity.
type ctrLayer struct {
	cipher.StreamReader
	out cipher.Stream
}

func newCTRLayer(in io.Reader, key, clientIV, serverIV []byte) ctrLayer {
	block := newAES(key)
	return ctrLayer{cipher.StreamReader{S: cipher.NewCTR(block, clientIV), R: in}, cipher.NewCTR(block, serverIV)}
}

func beginsCTR(first, key, iv []byte) bool {
	var length [wire.LengthSize]byte
	cipher.NewCTR(newAES(key), iv).XORKeyStream(length[:], first[:len(length)])
	return isPlausible(binary.BigEndian.Uint64(length[:]))
}

func (l ctrLayer) Seal(out, plain []byte) []byte {
	at := len(out)
	out = slices.Grow(out, len(plain))[:at+len(plain)]
	l.out.XORKeyStream(out[at:], plain)
	return out
}
