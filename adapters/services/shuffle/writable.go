package shuffle

import "bobbin/adapters/internal/writable"

// tokenPassword returns the second field of a Writable token, or nothing if it is damaged.
func tokenPassword(token []byte) []byte {
	fields := writable.Reader{Rest: token}
	fields.Field()
	return fields.Field()
}

// mostHeaderNumbers is the room that a count and the four numbers of a header can take.
const mostHeaderNumbers = 5 * 9

// appendHeader writes what precedes a partition in an answer.
func appendHeader(out []byte, attempt string, p partition, reducer int) []byte {
	out = writable.AppendField(out, attempt)
	for _, n := range []int64{p.stored, p.raw, int64(reducer)} {
		out = writable.AppendNumber(out, n)
	}
	return out
}
