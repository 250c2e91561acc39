// Package javaregexp reads the regular expressions that jobs write for Java.
package javaregexp

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
)

// maxInstructions bounds the time of a match, which is the product of a program's length and a name's.
const maxInstructions = 4000

// Compile accepts the expressions that Java and Go have in common. None of them can take exponential time.
func Compile(pattern string) (*regexp.Regexp, error) {
	if strings.Contains(pattern, "&&") {
		// Go would accept an intersection of classes, and read it as a union.
		return nil, errors.New("it uses &&")
	}
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil, err
	}
	if size(parsed) > maxInstructions {
		return nil, fmt.Errorf("it is too complex: with its repetitions written out, it has over %d parts", maxInstructions)
	}
	return regexp.Compile(pattern)
}

// size estimates a program's instructions without compiling it, which alone could take 128 MB.
func size(expression *syntax.Regexp) int {
	total := 1
	if expression.Op == syntax.OpLiteral {
		total = len(expression.Rune)
	}
	for _, part := range expression.Sub {
		total += size(part)
	}
	if expression.Op == syntax.OpRepeat {
		total *= max(expression.Min, expression.Max, 1)
	}
	return min(total, maxInstructions+1)
}
