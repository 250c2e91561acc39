// Package pki is the certificate authority of a node that has no ResourceManager to be one.
package pki

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/google/uuid"

	"bobbin/adapters/internal/durable"
)

const (
	keyBits    = 2048
	unitPrefix = "YARN-"
	// skew is how far behind a verifier's clock may be.
	skew = 5 * time.Minute
	// fileName holds the certificate and the key, as PEM.
	fileName = "authority.pem"
)

// end stays clear of 2038, where 32-bit times wrap.
var end = time.Date(2037, time.December, 31, 23, 59, 59, 0, time.UTC)

// Authority signs ApplicationMasters' certificates. It keeps nothing about them.
type Authority struct{ identity tls.Certificate }

// New makes an authority.
func New(now time.Time) (*Authority, error) {
	if now.After(end) {
		return nil, fmt.Errorf("an authority is valid until %d, and this host's clock says %d", end.Year(), now.Year())
	}
	template := &x509.Certificate{
		Subject: pkix.Name{OrganizationalUnit: []string{unitPrefix + uuid.NewString()}}, NotBefore: now.Add(-skew), NotAfter: end,
		IsCA: true, MaxPathLenZero: true,
		KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageDigitalSignature, // it is the proxy's certificate too
	}
	identity, err := certify(template, nil)
	return &Authority{identity: identity}, err
}

// certify makes a key, and has it signed by the signer or else by itself.
func certify(template *x509.Certificate, signer *tls.Certificate) (tls.Certificate, error) {
	key, err := rsa.GenerateKey(rand.Reader, keyBits)
	if err != nil {
		return tls.Certificate{}, err
	}
	if signer == nil {
		signer = &tls.Certificate{Leaf: template, PrivateKey: key}
	}
	template.SignatureAlgorithm, template.BasicConstraintsValid = x509.SHA512WithRSA, true
	der, err := x509.CreateCertificate(rand.Reader, template, signer.Leaf, key.Public(), signer.PrivateKey)
	if err != nil {
		return tls.Certificate{}, err
	}
	leaf, err := x509.ParseCertificate(der)
	return tls.Certificate{Certificate: append([][]byte{der}, signer.Certificate...), PrivateKey: key, Leaf: leaf}, err
}

// Open returns the authority that is stored in dir, and makes one only if there is no such file.
func Open(dir *os.Root, now time.Time) (*Authority, error) {
	a, err := load(dir)
	if errors.Is(err, fs.ErrNotExist) {
		if a, err = New(now); err == nil {
			err = a.store(dir)
		}
	} else if err != nil {
		err = fmt.Errorf("%w; restore it, or remove it to have a new one made", err)
	}
	if err != nil {
		return nil, fmt.Errorf("the certificate authority in %s/%s: %w", dir.Name(), fileName, err)
	}
	return a, nil
}

func load(dir *os.Root) (*Authority, error) {
	const largest = 1 << 20
	info, err := dir.Lstat(fileName)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Mode().Perm()&0o077 != 0:
		return nil, fmt.Errorf("it has the mode %o, so others may have its key", info.Mode().Perm())
	}
	file, err := dir.Open(fileName)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, largest))
	if err != nil {
		return nil, err
	}
	identity, err := tls.X509KeyPair(content, content)
	if err == nil {
		err = identity.Leaf.CheckSignatureFrom(identity.Leaf)
	}
	if err != nil {
		return nil, fmt.Errorf("it is damaged (%w)", err)
	}
	return &Authority{identity: identity}, nil
}

// store leaves the whole file or none.
func (a *Authority) store(dir *os.Root) error {
	key, err := x509.MarshalPKCS8PrivateKey(a.identity.PrivateKey)
	if err != nil {
		return err
	}
	content := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: a.identity.Leaf.Raw})
	content = append(content, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	return durable.Replace(dir, fileName, content)
}

func isYARNs(name pkix.Name) bool {
	return len(name.OrganizationalUnit) == 1 && strings.HasPrefix(name.OrganizationalUnit[0], unitPrefix)
}
