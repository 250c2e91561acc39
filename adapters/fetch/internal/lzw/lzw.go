// Package lzw reads the output of compress(1). Its codes are wider than the standard library's, and come in groups of eight.
package lzw

import (
	"errors"
	"io"
	"slices"
)

// Magic begins every stream.
const Magic = "\x1f\x9d"

// ErrCorrupt reports a code or a header that no compressor writes. There is no checksum, and no mark of the end.
var ErrCorrupt = errors.New("compress: invalid data")

const (
	narrowest, widest = 9, 16
	literals          = 256
	// clearCode empties the table, in a stream whose header has the flag for that.
	clearCode  = literals
	flagClears = 0x80
	widthMask  = 0x1f
	none       = -1
)

type reader struct {
	source   io.Reader
	clears   bool
	maxWidth int

	// A group is eight codes of one width. A change of width drops the rest of it.
	width       int
	group       [widest + 2]byte
	taken, held int

	// Each code above the literals stands for another's text and one more byte.
	prefix [1 << widest]uint16
	suffix [1 << widest]byte
	free   int

	previous   int
	text, rest []byte
}

// NewReader reads the header, which begins with [Magic].
func NewReader(source io.Reader) (io.Reader, error) {
	var header [len(Magic) + 1]byte
	if _, err := io.ReadFull(source, header[:]); err != nil {
		return nil, err
	}
	flags := header[len(Magic)]
	r := &reader{source: source, clears: flags&flagClears != 0, maxWidth: int(flags & widthMask)}
	if r.maxWidth < narrowest || r.maxWidth > widest {
		return nil, ErrCorrupt
	}
	r.reset()
	return r, nil
}

func (r *reader) reset() {
	r.width, r.taken, r.free, r.previous = narrowest, r.held, literals, none
	if r.clears {
		r.free++
	}
}

func (r *reader) Read(p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		if len(r.rest) == 0 {
			err = r.step()
		}
		copied := copy(p[n:], r.rest)
		n, r.rest = n+copied, r.rest[copied:]
	}
	return n, err
}

func (r *reader) step() error {
	code, err := r.nextCode()
	switch {
	case err != nil:
		return err
	case r.clears && code == clearCode:
		r.reset()
		return nil
	case code > r.free, code == r.free && (r.previous == none || r.isFull()):
		return ErrCorrupt
	case code == r.free: // the entry that this very code makes
		r.text = append(r.text, r.text[0])
	default:
		r.spell(code)
	}
	if r.previous != none && !r.isFull() {
		r.prefix[r.free], r.suffix[r.free] = uint16(r.previous), r.text[0]
		r.free++
	}
	r.previous, r.rest = code, r.text
	return nil
}

func (r *reader) isFull() bool { return r.free == 1<<r.maxWidth }

func (r *reader) spell(code int) {
	for r.text = r.text[:0]; code >= literals; code = int(r.prefix[code]) {
		r.text = append(r.text, r.suffix[code])
	}
	r.text = append(r.text, byte(code))
	slices.Reverse(r.text)
}

func (r *reader) nextCode() (int, error) {
	// Even a table for nine bits gets a tenth once it is full, as gzip reads it.
	if r.free == 1<<r.width && r.width < max(r.maxWidth, narrowest+1) {
		r.width, r.taken = r.width+1, r.held
	}
	if r.taken == r.held {
		n, err := io.ReadFull(r.source, r.group[:r.width])
		r.taken, r.held = 0, n*8/r.width
		if r.held == 0 {
			if errors.Is(err, io.ErrUnexpectedEOF) {
				err = io.EOF
			}
			return 0, err
		}
	}
	at := r.taken * r.width
	r.taken++
	bits := int(r.group[at/8]) | int(r.group[at/8+1])<<8 | int(r.group[at/8+2])<<16
	return bits >> (at % 8) & (1<<r.width - 1), nil
}
