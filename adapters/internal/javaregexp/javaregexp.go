// Package javaregexp reads the regular expressions that jobs write for Java.
package javaregexp

import (
	"errors"
	"regexp"
	"strings"
)

// Compile accepts the expressions that Java and Go have in common. None of them can take exponential time.
func Compile(pattern string) (*regexp.Regexp, error) {
	if strings.Contains(pattern, "&&") {
		// Go would accept an intersection of classes, and read it as a union.
		return nil, errors.New("it uses &&")
	}
	return regexp.Compile(pattern)
}
