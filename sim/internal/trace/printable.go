package trace

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// printable spells out, as Go would, whatever could steer a terminal or disguise text:
// control characters, line breaks, changes of direction and bytes that are not UTF-8.
func printable(text string) string {
	var out strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if unicode.IsGraphic(r) && (r != utf8.RuneError || size > 1) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteToASCII(text[:size]), `"`))
		}
		text = text[size:]
	}
	return out.String()
}
