package codec

import (
	"io"
	"slices"
)

const (
	flagLargeWindow   = 0x2
	flagCodedLiterals = 0x4

	// implodeSymbols is the size of the codes for lengths and for distances.
	implodeSymbols = 64
)

type implode struct {
	stream
	codedLiterals                bool
	lowBits, shortestMatch       int
	literals, lengths, distances huffman
}

// Implode reads the zip method 6: two or three prefix codes, and then literals and matches.
// Nothing marks the end, so it needs the entry's size as well as its flags.
func Implode(source io.ByteReader, size int64, flags uint16) io.Reader {
	r := &implode{codedLiterals: flags&flagCodedLiterals != 0, lowBits: 6, shortestMatch: 2}
	r.stream = stream{format: "implode", in: bitReader{source: source}, window: smallWindow, step: r.next}
	r.beginWithZeros()
	if flags&flagLargeWindow != 0 {
		r.lowBits++
	}
	if r.codedLiterals {
		r.literals = r.readCode(256)
		r.shortestMatch++
	}
	r.lengths = r.readCode(implodeSymbols)
	r.distances = r.readCode(implodeSymbols)
	return io.LimitReader(r, size)
}

// readCode reads runs of symbols whose codes have one length.
func (r *implode) readCode(symbols int) huffman {
	var lengths []int
	for range 1 + r.in.take(8) {
		length := 1 + r.in.take(4)
		lengths = append(lengths, slices.Repeat([]int{length}, 1+r.in.take(4))...)
	}
	code := newHuffman(lengths)
	code.invert = 1
	if len(lengths) != symbols || !code.isComplete() {
		r.in.fail()
	}
	return code
}

func (r *implode) next() {
	switch isLiteral := r.in.take(1) == 1; {
	case !isLiteral:
		r.readMatch()
	case r.codedLiterals:
		r.emit(r.literals.read(&r.in))
	default:
		r.emit(r.in.take(8))
	}
}

func (r *implode) readMatch() {
	distance := r.in.take(r.lowBits)
	distance |= r.distances.read(&r.in) << r.lowBits
	length := r.lengths.read(&r.in)
	if length == implodeSymbols-1 {
		length += r.in.take(8)
	}
	r.repeat(1+distance, r.shortestMatch+length)
}
