// Package pki reads Java's key and trust stores, and makes a TLS server's configuration of them.
package pki

import (
	"bytes"
	"crypto"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"

	"github.com/pavlo-v-chernykh/keystore-go/v4"
	"software.sslmate.com/src/go-pkcs12"
)

func isJKS(content []byte) bool { return bytes.HasPrefix(content, []byte{0xfe, 0xed, 0xfe, 0xed}) }

func loadJKS(content []byte, password string) (keystore.KeyStore, error) {
	store := keystore.New(keystore.WithOrderedAliases())
	if err := store.Load(bytes.NewReader(content), []byte(password)); err != nil {
		return store, fmt.Errorf("its password is missing or wrong, or it is damaged: %w", err)
	}
	return store, nil
}

// identities returns a key store's keys, each with its chain. Like Java, it goes by the content and not by the declared type.
func identities(content []byte, password, keyPassword string) (all []tls.Certificate, err error) {
	if !isJKS(content) {
		identity, err := identityInPKCS12(content, password)
		return []tls.Certificate{identity}, err
	}
	store, err := loadJKS(content, password)
	if err != nil {
		return nil, err
	}
	for _, alias := range slices.DeleteFunc(store.Aliases(), store.IsTrustedCertificateEntry) {
		entry, err := store.GetPrivateKeyEntry(alias, []byte(keyPassword))
		if err != nil {
			return nil, fmt.Errorf("the password of its key %q is wrong: %w", alias, err)
		}
		var identity tls.Certificate
		if identity.PrivateKey, err = x509.ParsePKCS8PrivateKey(entry.PrivateKey); err != nil {
			return nil, fmt.Errorf("its key %q is not RSA, EC or Ed25519: %w", alias, err)
		}
		for _, certificate := range entry.CertificateChain {
			identity.Certificate = append(identity.Certificate, certificate.Content)
		}
		all = append(all, identity)
	}
	if len(all) == 0 {
		return nil, errors.New("it has no private key")
	}
	return all, nil
}

func identityInPKCS12(content []byte, password string) (tls.Certificate, error) {
	key, first, rest, err := pkcs12.DecodeChain(content, password)
	if err != nil {
		return tls.Certificate{}, fmt.Errorf("it is not JKS, nor PKCS #12 with this password and one key: %w", err)
	}
	signer, signs := key.(crypto.Signer)
	if !signs {
		return tls.Certificate{}, errors.New("its key cannot sign")
	}
	// The store may have its certificates in any order, and others besides.
	unused := append(rest, first) //nolint:gocritic // rest is not used again
	public := signer.Public().(interface{ Equal(crypto.PublicKey) bool })
	next := slices.IndexFunc(unused, func(c *x509.Certificate) bool { return public.Equal(c.PublicKey) })
	if next < 0 {
		return tls.Certificate{}, errors.New("it has no certificate for its key")
	}
	identity := tls.Certificate{PrivateKey: key}
	for next >= 0 {
		link := unused[next]
		identity.Certificate, unused = append(identity.Certificate, link.Raw), slices.Delete(unused, next, next+1)
		next = slices.IndexFunc(unused, func(c *x509.Certificate) bool { return bytes.Equal(c.RawSubject, link.RawIssuer) })
	}
	return identity, nil
}
