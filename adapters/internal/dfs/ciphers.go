package dfs

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"bobbin/adapters/internal/pb"
	"bobbin/adapters/internal/sasl"
)

// maxWrapped is above HDFS's largest packet, which Java wraps whole.
const maxWrapped = maxPacket + 1<<20

// protect returns the stream that a handshake has agreed on.
func (s stream) protect(layer sasl.Layer, ciphers []*pb.CipherOption) (stream, error) {
	switch {
	case layer == nil:
		return s, nil
	case len(ciphers) == 0:
		return newStream(&unwrapper{from: s.in, layer: layer}, wrapper{to: s.out, layer: layer}), nil
	}
	// The layer has then only carried the keys for AES, in this order.
	sending, sendErr := counterMode(layer, ciphers[0].GetInKey(), ciphers[0].GetInIv())
	receiving, receiveErr := counterMode(layer, ciphers[0].GetOutKey(), ciphers[0].GetOutIv())
	if err := errors.Join(sendErr, receiveErr); err != nil {
		return s, err
	}
	return newStream(cipher.StreamReader{S: receiving, R: s.in}, cipher.StreamWriter{S: sending, W: s.out}), nil
}

func counterMode(layer sasl.Layer, wrappedKey, iv []byte) (cipher.Stream, error) {
	key, err := layer.Unwrap(wrappedKey)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(key)
	if err != nil || len(iv) != aes.BlockSize {
		return nil, errors.New("the key for AES is malformed")
	}
	return cipher.NewCTR(block, iv), nil
}

// wrapper puts a length before each wrapped message.
type wrapper struct {
	to    io.Writer
	layer sasl.Layer
}

func (w wrapper) Write(p []byte) (int, error) {
	var frames []byte
	for piece := range slices.Chunk(p, w.layer.MaxMessage()) {
		wrapped, err := w.layer.Wrap(piece)
		if err != nil {
			return 0, err
		}
		frames = append(binary.BigEndian.AppendUint32(frames, uint32(len(wrapped))), wrapped...)
	}
	if _, err := w.to.Write(frames); err != nil {
		return 0, err
	}
	return len(p), nil
}

type unwrapper struct {
	from    io.Reader
	layer   sasl.Layer
	wrapped bytes.Buffer // which grows as bytes arrive
	unread  []byte
}

func (u *unwrapper) Read(p []byte) (int, error) {
	for len(u.unread) == 0 {
		var length uint32
		err := binary.Read(u.from, binary.BigEndian, &length)
		if err != nil {
			return 0, err
		}
		if length > maxWrapped {
			return 0, fmt.Errorf("a protected message of %d bytes is too long", length)
		}
		u.wrapped.Reset()
		if _, err = io.CopyN(&u.wrapped, u.from, int64(length)); errors.Is(err, io.EOF) {
			return 0, io.ErrUnexpectedEOF
		} else if err != nil {
			return 0, err
		}
		if u.unread, err = u.layer.Unwrap(u.wrapped.Bytes()); err != nil {
			return 0, err
		}
	}
	n := copy(p, u.unread)
	u.unread = u.unread[n:]
	return n, nil
}
