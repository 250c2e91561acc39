package pki

import (
	"bytes"
	"encoding/pem"
	"errors"

	"software.sslmate.com/src/go-pkcs12"
)

// Authorities returns the certificates of a truststore in JKS, PKCS #12 or PEM.
func Authorities(store []byte, password string) (certificates [][]byte, err error) {
	switch {
	case isJKS(store):
		certificates, err = fromJKS(store, password)
	case bytes.Contains(store, []byte("-----BEGIN")):
		for block, rest := pem.Decode(bytes.TrimPrefix(store, []byte("\ufeff"))); block != nil; block, rest = pem.Decode(rest) {
			if block.Type == "CERTIFICATE" {
				certificates = append(certificates, block.Bytes)
			}
		}
	default:
		certificates, err = fromPKCS12(store, password)
	}
	if err == nil && len(certificates) == 0 {
		err = errors.New("it has no trusted certificate")
	}
	return certificates, err
}

// fromJKS also trusts the holder of a key, as Java does, since one file often serves as both stores.
func fromJKS(content []byte, password string) (certificates [][]byte, err error) {
	store, err := loadJKS(content, password)
	if err != nil {
		return nil, err
	}
	for _, alias := range store.Aliases() {
		if entry, err := store.GetTrustedCertificateEntry(alias); err == nil {
			certificates = append(certificates, entry.Certificate.Content)
		} else if chain, _ := store.GetPrivateKeyEntryCertificateChain(alias); len(chain) > 0 {
			certificates = append(certificates, chain[0].Content)
		}
	}
	return certificates, nil
}

func fromPKCS12(content []byte, password string) (certificates [][]byte, err error) {
	parsed, err := pkcs12.DecodeTrustStore(content, password)
	if err != nil {
		if identity, noKey := identityInPKCS12(content, password); noKey == nil {
			return identity.Certificate[:1], nil
		}
	}
	for _, certificate := range parsed {
		certificates = append(certificates, certificate.Raw)
	}
	return certificates, err
}
