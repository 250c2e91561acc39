package lab

import (
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"time"

	"github.com/pavlo-v-chernykh/keystore-go/v4"
)

// storePassword guards the key stores and the KDC's database, which hold nothing real.
const storePassword = "only-for-the-lab"

// Certificate returns the PEM file of the one certificate that all of a lab's servers present.
func (l *Lab) Certificate() string { return l.confPath("localhost.pem") }

// writeStores leaves the key store to the lab's owner alone, and the trust store to all.
func (l *Lab) writeStores() error {
	keys, trust := l.path("keys", "localhost.jks"), l.confPath("trust.jks")
	if !exists(trust) {
		if err := l.makeCertificate(keys, trust); err != nil {
			return err
		}
	}
	return errors.Join(
		writeSiteFile(l.confPath("ssl-server.xml"), map[string]string{
			"ssl.server.keystore.location": keys, "ssl.server.keystore.password": storePassword, "ssl.server.keystore.keypassword": storePassword,
			"ssl.server.truststore.location": trust, "ssl.server.truststore.password": storePassword,
		}),
		writeSiteFile(l.confPath("ssl-client.xml"), map[string]string{
			"ssl.client.truststore.location": trust, "ssl.client.truststore.password": storePassword,
		}),
	)
}

func (l *Lab) makeCertificate(keysPath, trustPath string) error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	now := time.Now()
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "localhost"}, DNSNames: []string{"localhost"}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1), net.IPv4(127, 0, 0, 2)},
		NotBefore: now.Add(-time.Hour), NotAfter: now.AddDate(10, 0, 0), BasicConstraintsValid: true, IsCA: true,
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return err
	}
	private, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return err
	}
	certificate, password := keystore.Certificate{Type: "X509", Content: der}, []byte(storePassword)
	keys, trust := keystore.New(), keystore.New()
	var keysFile, trustFile bytes.Buffer
	return errors.Join(
		keys.SetPrivateKeyEntry("localhost", keystore.PrivateKeyEntry{CreationTime: now, PrivateKey: private, CertificateChain: []keystore.Certificate{certificate}}, password),
		trust.SetTrustedCertificateEntry("localhost", keystore.TrustedCertificateEntry{CreationTime: now, Certificate: certificate}),
		keys.Store(&keysFile, password), trust.Store(&trustFile, password),
		os.MkdirAll(l.path("keys"), 0o700), os.WriteFile(keysPath, keysFile.Bytes(), 0o600),
		writeReadableFile(l.Certificate(), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})),
		writeReadableFile(trustPath, trustFile.Bytes()),
	)
}
