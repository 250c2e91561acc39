package javaregexp

import (
	"regexp/syntax"
	"testing"
)

func FuzzCompile(f *testing.F) {
	f.Add(`(?:lib/|a{2,30}){1,9}[^/]*?\.jar$`)
	f.Fuzz(func(t *testing.T, pattern string) {
		if _, err := Compile(pattern); err != nil {
			return
		}
		parsed, _ := syntax.Parse(pattern, syntax.Perl)
		if program, err := syntax.Compile(parsed.Simplify()); err != nil || len(program.Inst) > 3*maxInstructions {
			t.Errorf("the estimate is %d, and far too low: %v", size(parsed), err)
		}
	})
}
