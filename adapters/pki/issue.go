package pki

import (
	"bytes"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"time"

	"github.com/pavlo-v-chernykh/keystore-go/v4"

	"bobbin/adapters/internal/amstore"
	"bobbin/adapters/internal/tokenfile"
	"bobbin/domain"
)

// Issue returns launch credentials with an application's key store and trust store, as a ResourceManager would send them.
func (a *Authority) Issue(app domain.AppID, now time.Time, life time.Duration) ([]byte, error) {
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: app.String()}, NotBefore: now.Add(-skew), NotAfter: now.Add(life),
		KeyUsage: x509.KeyUsageDigitalSignature | x509.KeyUsageKeyEncipherment,
		// Every ApplicationMaster trusts this authority for its clients, so one that could be a client could pass for the proxy.
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	if last := a.identity.Leaf.NotAfter; template.NotAfter.After(last) {
		template.NotAfter = last
	}
	issued, err := certify(template, &a.identity)
	if err != nil {
		return nil, err
	}
	key, err := x509.MarshalPKCS8PrivateKey(issued.PrivateKey)
	if err != nil {
		return nil, err
	}
	own, authority := keystore.Certificate{Type: "X.509", Content: issued.Leaf.Raw}, keystore.Certificate{Type: "X.509", Content: a.identity.Leaf.Raw}
	keys, trust := keystore.New(), keystore.New()
	keysPassword, trustPassword := []byte(rand.Text()), []byte(rand.Text())
	var keysFile, trustFile bytes.Buffer
	if err := errors.Join(
		keys.SetPrivateKeyEntry("server", keystore.PrivateKeyEntry{CreationTime: now, PrivateKey: key, CertificateChain: []keystore.Certificate{own, authority}}, keysPassword),
		trust.SetTrustedCertificateEntry("client", keystore.TrustedCertificateEntry{CreationTime: now, Certificate: authority}),
		keys.Store(&keysFile, keysPassword), trust.Store(&trustFile, trustPassword),
	); err != nil {
		return nil, err
	}
	return tokenfile.OfSecrets(map[string][]byte{
		amstore.KeyStore: keysFile.Bytes(), amstore.KeyStore + amstore.PasswordSuffix: keysPassword,
		amstore.TrustStore: trustFile.Bytes(), amstore.TrustStore + amstore.PasswordSuffix: trustPassword,
	}), nil
}
