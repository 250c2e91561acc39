// Package amstore takes an ApplicationMaster's key store and trust store out of its launch credentials.
package amstore

import (
	"bytes"
	"fmt"

	"bobbin/adapters/internal/tokenfile"
)

// The stores' aliases among the credentials' secrets. Each one's password has the alias and a suffix.
const (
	KeyStore       = "yarn.application.am.keystore"
	TrustStore     = "yarn.application.am.truststore"
	PasswordSuffix = ".password"
)

// File belongs in the container's working directory, and Variable is to hold its path.
type File struct {
	Name, Variable string
	Content        []byte
}

// Delivery is what a container gets. Nothing of it may be logged.
type Delivery struct {
	Files []File
	// Passwords are by the names of their variables.
	Passwords map[string]string
}

var stores = []struct {
	alias, file, prefix string
	asPEM               func(store, password []byte) []File
}{
	{KeyStore, "yarn_provided.keystore", "KEYSTORE", keysAsPEM},
	{TrustStore, "yarn_provided.truststore", "TRUSTSTORE", trustAsPEM},
}

// FileNames lists all that a [Delivery] can have.
func FileNames() []string {
	return []string{stores[0].file, stores[1].file, keyPEM, chainPEM, authorityPEM}
}

// Unpack returns an empty delivery for credentials that have no store.
func Unpack(credentials []byte) (Delivery, error) {
	secrets, err := tokenfile.Secrets(credentials)
	var delivery Delivery
	for _, s := range stores {
		store, found := secrets[s.alias]
		password := secrets[s.alias+PasswordSuffix]
		switch {
		case !found:
			continue
		case len(password) == 0:
			return Delivery{}, fmt.Errorf("its credentials have the secret %s, but not its password, %[1]s%s", s.alias, PasswordSuffix)
		case bytes.IndexByte(password, 0) >= 0:
			return Delivery{}, fmt.Errorf("the secret %s%s has a zero byte, which no environment variable can hold", s.alias, PasswordSuffix)
		case delivery.Passwords == nil:
			delivery.Passwords = map[string]string{}
		}
		delivery.Passwords[s.prefix+"_PASSWORD"] = string(password)
		delivery.Files = append(delivery.Files, File{Name: s.file, Variable: s.prefix + "_FILE_LOCATION", Content: store})
		delivery.Files = append(delivery.Files, s.asPEM(store, password)...)
	}
	return delivery, err
}
