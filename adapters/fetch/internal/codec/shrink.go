package codec

import (
	"io"
	"slices"
)

const (
	shrinkNarrowest, shrinkWidest = 9, 13
	shrinkCodes                   = 1 << shrinkWidest

	// shrinkEscape lies between the literals and the table's codes. A command follows it.
	shrinkEscape = 256
	// maxCommands in a row bounds the work for a byte of output. A compressor needs five at most.
	maxCommands = 8
)

type shrink struct {
	stream
	width, commands int

	// Each code that is in use stands for another's text and one more byte.
	prefix [shrinkCodes]uint16
	suffix [shrinkCodes]byte
	inUse  [shrinkCodes]bool
	// free is the lowest code that is not, or shrinkCodes.
	free int

	previous int
	// text is that of the previous code, and empty before the first.
	text []byte
}

// Shrink reads the zip method 1. It is LZW in which the compressor says when codes widen, and when the table's
// leaves are freed. Nothing marks the end, so it needs the entry's size.
func Shrink(source io.ByteReader, size int64) io.Reader {
	r := &shrink{width: shrinkNarrowest, free: shrinkEscape + 1}
	r.stream = stream{format: "shrink", in: bitReader{source: source}, window: smallWindow, step: r.next}
	return io.LimitReader(r, size)
}

func (r *shrink) next() {
	code := r.in.take(r.width)
	if code == shrinkEscape {
		r.obey(r.in.take(r.width))
		return
	}
	// The compressor is an entry ahead. If this text depends on that entry, it begins as the previous one does.
	adding := len(r.text) > 0 && r.free < shrinkCodes
	if adding {
		r.prefix[r.free], r.suffix[r.free], r.inUse[r.free] = uint16(r.previous), r.text[0], true
	}
	r.spell(code)
	if r.in.err != nil {
		return
	}
	if adding {
		r.suffix[r.free] = r.text[0]
		r.findFree(r.free)
	}
	r.out, r.previous, r.commands = append(r.out, r.text...), code, 0
}

func (r *shrink) spell(code int) {
	for r.text = r.text[:0]; code > shrinkEscape; code = int(r.prefix[code]) {
		if !r.inUse[code] || len(r.text) == shrinkCodes { // codes that are used anew can form a ring
			r.in.fail()
			return
		}
		r.text = append(r.text, r.suffix[code])
	}
	r.text = append(r.text, byte(code))
	slices.Reverse(r.text)
}

func (r *shrink) obey(command int) {
	const widen, freeLeaves = 1, 2
	r.commands++
	switch {
	case r.commands > maxCommands:
		r.in.fail()
	case command == widen && r.width < shrinkWidest:
		r.width++
	case command == freeLeaves:
		r.freeLeaves()
	default:
		r.in.fail()
	}
}

func (r *shrink) freeLeaves() {
	var isPrefix [shrinkCodes]bool
	for code := range r.inUse {
		if r.inUse[code] {
			isPrefix[r.prefix[code]] = true
		}
	}
	for code := range r.inUse {
		r.inUse[code] = r.inUse[code] && isPrefix[code]
	}
	r.findFree(shrinkEscape + 1)
}

func (r *shrink) findFree(from int) {
	for r.free = from; r.free < shrinkCodes && r.inUse[r.free]; {
		r.free++
	}
}
