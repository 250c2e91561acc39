package tfile

import "math/bits"

// appendNumber uses TFile's own variable-length encoding, which is neither protobuf's nor that of Hadoop's Writables.
func appendNumber(b []byte, n int64) []byte {
	switch {
	case -32 <= n && n < 128:
		return append(b, byte(n))
	case -20<<8 <= n && n < 20<<8:
		return append(b, byte(n>>8-52), byte(n))
	case -16<<16 <= n && n < 16<<16:
		return append(b, byte(n>>16-88), byte(n>>8), byte(n))
	case -8<<24 <= n && n < 8<<24:
		return append(b, byte(n>>24-112), byte(n>>16), byte(n>>8), byte(n))
	}
	size := bits.Len64(uint64(n^n>>63))/8 + 1 // with room for the sign
	b = append(b, byte(size-129))
	for shift := 8 * (size - 1); shift >= 0; shift -= 8 {
		b = append(b, byte(n>>shift))
	}
	return b
}

func appendSized[T string | []byte](b []byte, data T) []byte {
	return append(appendNumber(b, int64(len(data))), data...)
}

// number undoes [appendNumber].
func (d *decoder) number() int64 {
	next := func() int64 {
		b, err := d.in.ReadByte()
		d.fail(err)
		return int64(b)
	}
	n, more := int64(int8(next())), int64(0)
	switch {
	case n >= -32:
	case n >= -72:
		n, more = n+52, 1
	case n >= -104:
		n, more = n+88, 2
	case n >= -120:
		n, more = n+112, 3
	default:
		more = n + 129 - 1
		n = int64(int8(next()))
	}
	for range more {
		n = n<<8 | next()
	}
	return n
}
