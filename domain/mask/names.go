package mask

import (
	"slices"
	"strings"
)

var (
	// secretParts tell of a secret wherever they stand in a name, secretWords only by themselves, and secretEnds only last.
	secretParts = []string{"password", "passwd", "passphrase", "secret", "credential", "token", "apikey", "accesskey", "accountkey", "privatekey"}
	secretWords = []string{"pass", "pw", "key", "sas", "sig", "signature", "cookie", "creds"}
	secretEnds  = []string{"auth", "authorization", "pwd"}
	// harmlessEnds say where a secret is or how it is used, which is what one looks for after a failure.
	harmlessEnds = []string{"file", "files", "location", "path", "dir", "class", "provider", "enabled", "type"}
)

// IsSecret reports whether the name of a variable, a setting or an option is that of a secret.
func IsSecret(name string) bool {
	if name == "PWD" {
		return false
	}
	name = strings.ToLower(name)
	last, secret := "", false
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '_' || r == '.' || r == '-' }) {
		last, secret = word, secret || slices.Contains(secretWords, word)
	}
	if slices.Contains(harmlessEnds, last) {
		return false
	}
	return secret || slices.Contains(secretEnds, last) || slices.ContainsFunc(secretParts, func(part string) bool { return strings.Contains(name, part) })
}
