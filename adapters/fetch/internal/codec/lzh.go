package codec

import (
	"errors"
	"io"
)

// LZHMagic begins the output of SCO's "compress -H".
const LZHMagic = "\x1f\xa0"

const (
	lzhLiterals      = 256
	lzhShortestMatch = 3
	lzhLongestCode   = 16
)

type lzh struct {
	stream
	// left counts the literals and matches that the block still has.
	left                int
	literals, distances huffman
}

// LZH reads the output of SCO's "compress -H", from [LZHMagic] on. That is LHA's method lh5:
// blocks of literals and matches, each with its own Huffman codes, up to an empty one. There is no checksum.
func LZH(source io.ByteReader) io.Reader {
	r := &lzh{}
	r.stream = stream{format: "LZH", in: bitReader{source: source, highFirst: true}, window: smallWindow, step: r.next}
	r.beginWithZeros()
	r.in.take(8 * len(LZHMagic))
	return r
}

func (r *lzh) next() {
	if r.left == 0 {
		r.beginBlock()
		return
	}
	r.left--
	symbol := r.literals.read(&r.in)
	if symbol < lzhLiterals {
		r.emit(symbol)
		return
	}
	// A distance is given by how many bits it has, and then by those after the first.
	distance := r.distances.read(&r.in)
	if extra := distance - 1; extra > 0 {
		distance = 1<<extra | r.in.take(extra)
	}
	r.repeat(1+distance, lzhShortestMatch+symbol-lzhLiterals)
}

func (r *lzh) beginBlock() {
	r.left = r.in.take(16)
	// gzip does without the empty block, if no other has begun.
	if r.left == 0 && (r.in.err == nil || errors.Is(r.in.err, io.ErrUnexpectedEOF) && r.in.bits == 0) {
		r.in.err = io.EOF
		return
	}
	lengths := r.readCode(19, 5, func(known int) []int {
		if known == 2 { // the next three are often unused, so two bits skip them
			return append([]int{r.plainLength()}, make([]int, r.in.take(2))...)
		}
		return []int{r.plainLength()}
	})
	r.literals = r.readCode(510, 9, func(int) []int { return r.codedLengths(&lengths) })
	r.distances = r.readCode(14, 4, func(int) []int { return []int{r.plainLength()} })
}

// readCode reads a count of the given width, and calls more until it has that many lengths.
// A count of zero is followed by the code's only symbol.
func (r *lzh) readCode(symbols, width int, more func(known int) []int) huffman {
	count := r.in.take(width)
	if count == 0 {
		only := r.in.take(width)
		if only >= symbols {
			r.in.fail()
		}
		return huffman{symbols: []int{only}, counts: [longestCode + 1]int{1}}
	}
	var lengths []int
	for len(lengths) < count && r.in.err == nil {
		lengths = append(lengths, more(len(lengths))...)
	}
	code := newHuffman(lengths)
	if count > symbols || len(code.symbols) > 0 && !code.isComplete() {
		r.in.fail()
	}
	return code
}

// plainLength reads three bits. From seven on, each further 1 adds one.
func (r *lzh) plainLength() int {
	length := r.in.take(3)
	for length >= 7 && r.in.take(1) == 1 {
		length++
		if length > lzhLongestCode {
			r.in.fail()
		}
	}
	return length
}

// codedLengths reads one length, or a run of unused symbols.
func (r *lzh) codedLengths(code *huffman) []int {
	const oneZero, fewZeros, manyZeros = 0, 1, 2
	switch symbol := code.read(&r.in); symbol {
	case oneZero:
		return []int{0}
	case fewZeros:
		return make([]int, 3+r.in.take(4))
	case manyZeros:
		return make([]int, 20+r.in.take(9))
	default:
		return []int{symbol - manyZeros}
	}
}
