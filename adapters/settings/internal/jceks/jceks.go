// Package jceks reads the secrets in Java's key stores of that type, as "hadoop credential create" writes them.
package jceks

import (
	"bytes"
	"crypto/sha1"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf16"

	"golang.org/x/crypto/cryptobyte"

	"bobbin/adapters/internal/javaser"
)

// ErrPassword is also what a damaged store gives, since one digest checks both.
var ErrPassword = errors.New("the password is wrong, or the store is damaged")

// Store has secrets by their aliases. The zero value has none.
type Store struct {
	password string
	sealed   map[string]any
}

// The kinds of entry.
const (
	privateKey = 1 + iota
	certificate
	secret
)

// Parse checks a store, and unseals nothing yet.
func Parse(file []byte, password string) (Store, error) {
	const header = "\xce\xce\xce\xce\x00\x00\x00\x02"
	if !bytes.HasPrefix(file, []byte(header)) || len(file) < len(header)+sha1.Size {
		return Store{}, errors.New("it is no JCEKS store")
	}
	body, digest := file[:len(file)-sha1.Size], file[len(file)-sha1.Size:]
	if !bytes.Equal(digestOf(body, password), digest) {
		return Store{}, ErrPassword
	}
	store, in := Store{password: password, sealed: map[string]any{}}, cryptobyte.String(body[len(header):])
	var count uint32
	for whole := in.ReadUint32(&count); count > 0; count-- {
		if !whole || !store.readEntry(&in) {
			return Store{}, errors.New("an entry of it is malformed")
		}
	}
	return store, nil
}

func digestOf(body []byte, password string) []byte {
	digest := sha1.New()
	for _, unit := range utf16.Encode([]rune(password)) {
		digest.Write([]byte{byte(unit >> 8), byte(unit)})
	}
	digest.Write([]byte("Mighty Aphrodite"))
	digest.Write(body)
	return digest.Sum(nil)
}

func (s Store) readEntry(in *cryptobyte.String) bool {
	const timeBytes = 8
	var kind uint32
	var alias cryptobyte.String
	if !in.ReadUint32(&kind) || !in.ReadUint16LengthPrefixed(&alias) || !in.Skip(timeBytes) {
		return false
	}
	switch kind {
	case secret:
		sealed, rest, err := javaser.Unmarshal(*in)
		s.sealed[javaser.DecodeUTF(alias)], *in = sealed, rest
		return err == nil
	case privateKey:
		var chain uint32
		return skipSized(in) && in.ReadUint32(&chain) && skipCertificates(in, chain)
	default:
		return kind == certificate && skipCertificates(in, 1)
	}
}

func skipSized(in *cryptobyte.String) bool {
	var length uint32
	return in.ReadUint32(&length) && in.Skip(int(length))
}

func skipCertificates(in *cryptobyte.String, count uint32) bool {
	for kind := new(cryptobyte.String); count > 0; count-- {
		if !in.ReadUint16LengthPrefixed(kind) || !skipSized(in) {
			return false
		}
	}
	return true
}

// Aliases are in lower case.
func (s Store) Aliases() []string { return slices.Sorted(maps.Keys(s.sealed)) }

// Secret takes an alias in any case. Each call costs some tens of milliseconds.
func (s Store) Secret(alias string) (_ string, found bool, _ error) {
	sealed, found := s.sealed[strings.ToLower(alias)]
	if !found {
		return "", false, nil
	}
	key, err := unseal(sealed, s.password)
	if err != nil {
		return "", true, fmt.Errorf("the alias %s: %w", alias, err)
	}
	return string(key), true, nil
}
