package javaregexp

import (
	"strings"
	"testing"
)

func TestALargeProgramIsRefused(t *testing.T) {
	for pattern, accepted := range map[string]bool{
		`(?:classes/|lib/).*`:              true,
		`^[\w.-]{1,255}\.log(\.\d{1,9})?$`: true,
		strings.Repeat("a", 4000):          true,
		strings.Repeat("a", 4001):          false,
		strings.Repeat(".?", 3000):         false,
		`(?:a?b?c?){1000}`:                 false,
		strings.Repeat(`.{0,1000}`, 1000):  false,
	} {
		if _, err := Compile(pattern); (err == nil) != accepted || err != nil && !strings.Contains(err.Error(), "too complex") {
			t.Errorf("%.40q, of %d bytes: got %v", pattern, len(pattern), err)
		}
	}
}
