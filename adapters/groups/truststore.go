package groups

import (
	"bytes"
	"encoding/pem"
	"errors"
	"fmt"

	"github.com/pavlo-v-chernykh/keystore-go/v4"
	"software.sslmate.com/src/go-pkcs12"
)

// Authorities returns the certificates of a truststore in JKS, PKCS #12 or PEM.
func Authorities(store []byte, password string) (certificates [][]byte, err error) {
	switch {
	case bytes.HasPrefix(store, []byte{0xfe, 0xed, 0xfe, 0xed}):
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

func fromJKS(content []byte, password string) (certificates [][]byte, err error) {
	store := keystore.New()
	if err := store.Load(bytes.NewReader(content), []byte(password)); err != nil {
		return nil, fmt.Errorf("its password is missing or wrong, or it is damaged: %w", err)
	}
	for _, alias := range store.Aliases() {
		if entry, err := store.GetTrustedCertificateEntry(alias); err == nil {
			certificates = append(certificates, entry.Certificate.Content)
		}
	}
	return certificates, nil
}

func fromPKCS12(content []byte, password string) (certificates [][]byte, err error) {
	parsed, err := pkcs12.DecodeTrustStore(content, password)
	for _, certificate := range parsed {
		certificates = append(certificates, certificate.Raw)
	}
	return certificates, err
}
