package profile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func FuzzProfile(f *testing.F) {
	f.Add("[libdefaults]\n default_realm = A\n clockskew = 1d 2h\n permitted_enctypes = DEFAULT -aes128-cts\n dns_lookup_kdc = no\n ticket_lifetime = 1:30\n" +
		"[realms]\n A = {\n  kdc = \"k:88\"\n }*\n B =\n {\n }\n[domain_realm]\n .a = A\n")
	name := filepath.Join(f.TempDir(), "krb5.conf")
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Contains(text, "include") { // which would read this host's files
			return
		}
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Load(name); err != nil && !strings.Contains(err.Error(), name) {
			t.Errorf("the error names no file: %v", err)
		}
	})
}
