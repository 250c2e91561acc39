package deflate64

import (
	"errors"
	"io"
)

const longestCode = 15

// bitReader takes no byte before it needs one, since what follows the stream is another's. After an error it gives zeros.
type bitReader struct {
	source io.ByteReader
	bits   uint32
	count  int
	err    error
}

func (b *bitReader) take(n int) int {
	for ; b.count < n && b.err == nil; b.count += 8 {
		var next byte
		if next, b.err = b.source.ReadByte(); errors.Is(b.err, io.EOF) {
			b.err = io.ErrUnexpectedEOF
		}
		b.bits |= uint32(next) << b.count
	}
	if b.err != nil {
		return 0
	}
	value := b.bits & (1<<n - 1)
	b.bits, b.count = b.bits>>n, b.count-n
	return int(value)
}

func (b *bitReader) fail() {
	if b.err == nil {
		b.err = ErrCorrupt
	}
}

// huffman is a canonical code: its symbols in the order of their codes, and how many have each length.
type huffman struct {
	symbols []int
	counts  [longestCode + 1]int
}

func newHuffman(lengths []int) (h huffman) {
	for length := 1; length <= longestCode; length++ {
		for symbol := range lengths {
			if lengths[symbol] == length {
				h.symbols = append(h.symbols, symbol)
				h.counts[length]++
			}
		}
	}
	return h
}

func (h *huffman) read(b *bitReader) int {
	// rank is the place of the bits so far among the codes of their length, and those that are longer.
	rank, shorter := 0, 0
	for _, count := range h.counts[1:] {
		if rank = rank<<1 | b.take(1); rank < count {
			return h.symbols[shorter+rank]
		}
		rank, shorter = rank-count, shorter+count
	}
	b.fail()
	return 0
}
