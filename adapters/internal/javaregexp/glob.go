package javaregexp

import (
	"fmt"
	"regexp"
	"strings"
)

// Glob reads Hadoop's patterns, in which * also takes slashes.
func Glob(glob string) (*regexp.Regexp, error) {
	var expression strings.Builder
	braces, inSet := 0, false
	for i := 0; i < len(glob); i++ {
		piece := glob[i : i+1]
		switch {
		case piece == `\` && i+1 < len(glob):
			i++
			piece = regexp.QuoteMeta(glob[i : i+1])
		case inSet:
			if inSet = piece != "]"; piece == "!" && glob[i-1] == '[' {
				piece = "^"
			}
		case piece == "[":
			inSet = true
		case piece == "*":
			piece = ".*"
		case piece == "?":
			piece = "."
		case piece == "{":
			piece, braces = "(?:", braces+1
		case piece == "," && braces > 0:
			piece = "|"
		case piece == "}" && braces > 0:
			piece, braces = ")", braces-1
		default:
			piece = regexp.QuoteMeta(piece)
		}
		expression.WriteString(piece)
	}
	compiled, err := regexp.Compile("^(?:" + expression.String() + ")$")
	if err != nil {
		return nil, fmt.Errorf("%q is not a valid pattern", glob)
	}
	return compiled, nil
}
