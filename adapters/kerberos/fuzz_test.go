package kerberos

import (
	"strings"
	"testing"
)

func FuzzRules(f *testing.F) {
	f.Add(`RULE:[2:$1/$2@$0](nm/.*@A)s/(.*)\/.*/$1/g/L RULE:[1:$1] DEFAULT`, "nm/host@A")
	f.Fuzz(func(t *testing.T, text, principal string) {
		rules, err := ParseRules(text, "hadoop", "A")
		if err != nil {
			return
		}
		if user, err := rules.ShortName(principal); err == nil && strings.Contains(principal, "@") && strings.ContainsAny(user, "/@") {
			t.Errorf("%q is no short name", user)
		}
	})
}
