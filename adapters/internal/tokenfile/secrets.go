package tokenfile

import (
	"maps"
	"slices"

	"bobbin/adapters/internal/writable"
)

// Secrets returns the secret keys that a file has beside its tokens, by their aliases.
func Secrets(file []byte) (map[string][]byte, error) {
	_, secrets, err := parse(file)
	return secrets, err
}

// OfSecrets returns a file that has secret keys, and no token.
func OfSecrets(secrets map[string][]byte) []byte {
	file := writable.AppendNumber(writable.AppendNumber([]byte(writableHeader), 0), int64(len(secrets)))
	for _, alias := range slices.Sorted(maps.Keys(secrets)) {
		for _, field := range [][]byte{[]byte(alias), secrets[alias]} {
			file = writable.AppendField(file, field)
		}
	}
	return file
}

// WithoutSecrets returns a file with only the tokens of one that has secret keys too. For one that has none it returns nil.
func WithoutSecrets(file []byte) ([]byte, error) {
	tokens, secrets, err := parse(file)
	if len(secrets) == 0 {
		return nil, err
	}
	bare := writable.AppendNumber([]byte(writableHeader), int64(len(tokens)))
	for _, t := range tokens {
		for _, field := range [][]byte{[]byte(t.Service), t.Identifier, t.Password, []byte(t.Kind), []byte(t.Service)} {
			bare = writable.AppendField(bare, field)
		}
	}
	return writable.AppendNumber(bare, 0), nil
}
