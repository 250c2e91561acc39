package shuffle

import "math/bits"

// In Hadoop's variable-length integers, a first byte from -113 down to -120 announces one to eight more.
const lastShortForm = -112

// appendVLong writes a number that is not negative.
func appendVLong(out []byte, n int64) []byte {
	if n <= 127 {
		return append(out, byte(n))
	}
	size := (bits.Len64(uint64(n)) + 7) / 8
	out = append(out, byte(lastShortForm-size))
	for i := size - 1; i >= 0; i-- {
		out = append(out, byte(n>>(8*i)))
	}
	return out
}

// cutField splits off bytes that follow their length. Both results are nil if they are not all there.
func cutField(in []byte) (field, rest []byte) {
	if len(in) == 0 {
		return nil, nil
	}
	length, in := int64(int8(in[0])), in[1:]
	if size := lastShortForm - length; size >= 1 && size <= min(4, int64(len(in))) {
		length = 0
		for _, b := range in[:size] {
			length = length<<8 | int64(b)
		}
		in = in[size:]
	}
	if length < 0 || length > int64(len(in)) {
		return nil, nil
	}
	return in[:length], in[length:]
}

// tokenPassword returns the second field of a Writable token, or nothing if it is damaged.
func tokenPassword(token []byte) []byte {
	_, rest := cutField(token)
	password, _ := cutField(rest)
	return password
}

func appendText(out []byte, text string) []byte {
	return append(appendVLong(out, int64(len(text))), text...)
}

// mostHeaderNumbers is the room that a count and the four numbers of a header can take.
const mostHeaderNumbers = 5 * 9

// appendHeader writes what precedes a partition in an answer.
func appendHeader(out []byte, attempt string, p partition, reducer int) []byte {
	out = appendText(out, attempt)
	return appendVLong(appendVLong(appendVLong(out, p.stored), p.raw), int64(reducer))
}
