package crypt

import (
	"crypto/cipher"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"bobbin/adapters/services/spark/internal/wire"
)

// A message is its length, a header and segments. The header has its own size, a salt as long as the key, and the start of each nonce.
// That is Tink's streaming AES-GCM-HKDF, except that the first segment is as long as the others.
const (
	segmentSize = 32 << 10
	tagSize     = 16
	prefixSize  = 7
)

var errGCM = errors.New("a message in AES-GCM is damaged")

type gcmLayer struct {
	in  io.Reader
	key []byte

	message gcmMessage
	// left is how much of the message is still to arrive, and opened what has and is not read yet.
	left   uint64
	opened []byte
}

// gcmMessage has the state for the next segment of one.
type gcmMessage struct {
	aead     cipher.AEAD
	prefix   []byte
	segments uint32
}

func headerSize(key []byte) int { return 1 + len(key) + prefixSize }

func beginsGCM(first, key []byte) bool {
	return isPlausible(binary.BigEndian.Uint64(first)) && int(first[wire.LengthSize]) == headerSize(key)
}

// begin takes a message's length and header.
func (l *gcmLayer) begin(start []byte) gcmMessage {
	length, salt, prefix := start[:wire.LengthSize], start[wire.LengthSize+1:len(start)-prefixSize], start[len(start)-prefixSize:]
	aead, _ := cipher.NewGCM(newAES(derive(l.key, salt, string(length), len(l.key)))) // fails only for another cipher
	return gcmMessage{aead: aead, prefix: prefix}
}

func (m *gcmMessage) nextNonce(last bool) []byte {
	nonce := binary.BigEndian.AppendUint32(slices.Clip(m.prefix), m.segments)
	m.segments++
	if last {
		return append(nonce, 1)
	}
	return append(nonce, 0)
}

func (l *gcmLayer) Seal(out, plain []byte) []byte {
	const room = segmentSize - tagSize
	segments := (len(plain) + room - 1) / room
	length := wire.LengthSize + headerSize(l.key) + len(plain) + segments*tagSize
	start := binary.BigEndian.AppendUint64(nil, uint64(length))
	start = append(append(start, byte(headerSize(l.key))), random(len(l.key)+prefixSize)...)
	message := l.begin(start)
	out = append(out, start...)
	for segment := range slices.Chunk(plain, room) {
		segments--
		out = message.aead.Seal(out, message.nextNonce(segments == 0), segment, nil)
	}
	return out
}

func (l *gcmLayer) Read(into []byte) (n int, err error) {
	for len(l.opened) == 0 && err == nil {
		if l.left == 0 {
			err = l.readStart()
		} else {
			err = l.readSegment()
		}
	}
	n = copy(into, l.opened)
	l.opened = l.opened[n:]
	return n, err
}

func (l *gcmLayer) readStart() error {
	start := make([]byte, wire.LengthSize+headerSize(l.key))
	if _, err := io.ReadFull(l.in, start); err != nil {
		return err
	}
	length := binary.BigEndian.Uint64(start)
	if !beginsGCM(start, l.key) || length < uint64(len(start)) {
		return errGCM
	}
	l.message, l.left = l.begin(start), length-uint64(len(start))
	return nil
}

func (l *gcmLayer) readSegment() error {
	segment, err := readArriving(l.in, int(min(l.left, segmentSize)))
	if err != nil {
		return err
	}
	l.left -= uint64(len(segment))
	if l.opened, err = l.message.aead.Open(segment[:0], l.message.nextNonce(l.left == 0), segment, nil); err != nil {
		return errGCM
	}
	return nil
}

// readArriving reserves memory only as the bytes come.
func readArriving(in io.Reader, size int) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(in, int64(size)))
	if err == nil && len(content) < size {
		err = io.ErrUnexpectedEOF
	}
	return content, err
}
