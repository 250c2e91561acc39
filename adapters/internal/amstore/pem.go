package amstore

import (
	"bytes"
	"encoding/pem"

	"github.com/pavlo-v-chernykh/keystore-go/v4"
	"golang.org/x/crypto/cryptobyte"
)

// Copies for programs that cannot read Java's stores. A store that is not JKS is delivered without any.
const (
	keyPEM       = "yarn_provided.key.pem"
	chainPEM     = "yarn_provided.certificate.pem"
	authorityPEM = "yarn_provided.authority.pem"
)

// The library hashes the password again for each 20 bytes of each key, and it is the warden that would pay.
const (
	maxStoreBytes    = 64 << 10
	maxPasswordBytes = 1 << 10
)

func keysAsPEM(encoded, password []byte) []File {
	store := load(encoded, password)
	for _, alias := range store.Aliases() {
		entry, err := store.GetPrivateKeyEntry(alias, password)
		if err != nil {
			continue
		}
		var chain []byte
		for _, certificate := range entry.CertificateChain {
			chain = appendPEM(chain, "CERTIFICATE", certificate.Content)
		}
		return []File{
			{Name: keyPEM, Variable: "PEM_KEY_FILE_LOCATION", Content: appendPEM(nil, "PRIVATE KEY", entry.PrivateKey)},
			{Name: chainPEM, Variable: "PEM_CERTIFICATE_FILE_LOCATION", Content: chain},
		}
	}
	return nil
}

func trustAsPEM(encoded, password []byte) []File {
	store := load(encoded, password)
	var trusted []byte
	for _, alias := range store.Aliases() {
		if entry, err := store.GetTrustedCertificateEntry(alias); err == nil {
			trusted = appendPEM(trusted, "CERTIFICATE", entry.Certificate.Content)
		}
	}
	if trusted == nil {
		return nil
	}
	return []File{{Name: authorityPEM, Variable: "PEM_AUTHORITY_FILE_LOCATION", Content: trusted}}
}

func appendPEM(to []byte, kind string, der []byte) []byte {
	return append(to, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})...)
}

// load returns an empty store for one that it cannot read, or that is too large.
func load(encoded, password []byte) keystore.KeyStore {
	store := keystore.New(keystore.WithOrderedAliases())
	if len(encoded) > maxStoreBytes || len(password) > maxPasswordBytes || !isWellFormed(encoded) || store.Load(bytes.NewReader(encoded), password) != nil {
		return keystore.New()
	}
	return store
}

// isWellFormed checks the lengths in a JKS file. Any submitter can send one, and the library allocates whatever they claim.
func isWellFormed(encoded []byte) bool {
	const magicAndVersion, privateKey, created = 0xfeedfeed_00000002, 1, 8
	s := cryptobyte.String(encoded)
	var text cryptobyte.String
	var header uint64
	var entries, tag, size uint32
	skipData := func() bool { return s.ReadUint32(&size) && s.Skip(int(size)) }
	ok := s.ReadUint64(&header) && header == magicAndVersion && s.ReadUint32(&entries)
	for ; ok && entries > 0; entries-- {
		certificates := uint32(1)
		if ok = s.ReadUint32(&tag) && s.ReadUint16LengthPrefixed(&text) && s.Skip(created); ok && tag == privateKey {
			ok = skipData() && s.ReadUint32(&certificates)
		}
		for ; ok && certificates > 0; certificates-- {
			ok = s.ReadUint16LengthPrefixed(&text) && skipData()
		}
	}
	return ok
}
