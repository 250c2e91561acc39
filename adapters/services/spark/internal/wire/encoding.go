// Package wire has the frames and messages of Spark's block transfer protocol, as a server reads and writes them.
package wire

import (
	"encoding/binary"
	"errors"
)

// MostItems bounds each list of a message, and the blocks of one fetch.
const MostItems = 1 << 20

// ErrMalformed is the error of all that cannot be parsed.
var ErrMalformed = errors.New("a field is cut short, or has an impossible length")

// decoder yields zeros after its first fault, so that a caller checks once.
type decoder struct {
	rest []byte
	err  error
}

func (d *decoder) fail() { d.rest, d.err = nil, ErrMalformed }

func (d *decoder) take(size int) []byte {
	if size > len(d.rest) {
		d.fail()
		return make([]byte, size) // only numbers get here, since count has checked all other sizes
	}
	taken := d.rest[:size:size]
	d.rest = d.rest[size:]
	return taken
}

func (d *decoder) byte() byte   { return d.take(1)[0] }
func (d *decoder) int32() int32 { return int32(binary.BigEndian.Uint32(d.take(4))) }
func (d *decoder) int64() int64 { return int64(binary.BigEndian.Uint64(d.take(8))) }

// count reads a number of items, for each of which so many bytes must be left.
func (d *decoder) count(least int) int {
	n := int(d.int32())
	if n < 0 || n > len(d.rest)/least {
		d.fail()
		return 0
	}
	return n
}

func (d *decoder) bytes() []byte  { return d.take(d.count(1)) }
func (d *decoder) string() string { return string(d.bytes()) }

func list[T any](d *decoder, least int, item func() T) []T {
	n := d.count(least)
	if n > MostItems {
		d.fail()
		return nil
	}
	items := make([]T, n)
	for i := 0; i < n && d.err == nil; i++ {
		items[i] = item()
	}
	return items
}

func (d *decoder) strings() []string { return list(d, 4, d.string) }

func appendInt32(out []byte, n int32) []byte { return binary.BigEndian.AppendUint32(out, uint32(n)) }
func appendInt64(out []byte, n int64) []byte { return binary.BigEndian.AppendUint64(out, uint64(n)) }

func appendField[T string | []byte](out []byte, field T) []byte {
	return append(appendInt32(out, int32(len(field))), field...)
}

func appendStrings(out []byte, items []string) []byte {
	out = appendInt32(out, int32(len(items)))
	for _, item := range items {
		out = appendField(out, item)
	}
	return out
}
