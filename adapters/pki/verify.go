package pki

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"time"

	"bobbin/domain"
)

// ProxyConfig returns how the proxy connects to an application's master on a host. It shows the authority's own certificate.
// A master's must be this authority's for that application, or else one for that host that the system trusts.
func (a *Authority) ProxyConfig(app domain.AppID, host string, now func() time.Time) *tls.Config {
	return &tls.Config{
		ServerName:           host,
		GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &a.identity, nil },
		InsecureSkipVerify:   true, // which leaves it to the next line, since an issued certificate names no host
		VerifyConnection:     func(state tls.ConnectionState) error { return a.verify(state.PeerCertificates, app, host, now()) },
	}
}

func (a *Authority) verify(chain []*x509.Certificate, app domain.AppID, host string, now time.Time) error {
	leaf, options := chain[0], x509.VerifyOptions{CurrentTime: now}
	switch own := a.identity.Leaf; {
	case !isYARNs(leaf.Issuer):
		options.DNSName, options.Intermediates = host, x509.NewCertPool()
		for _, certificate := range chain[1:] {
			options.Intermediates.AddCert(certificate)
		}
		if _, err := leaf.Verify(options); err != nil {
			return fmt.Errorf("its certificate is from a foreign authority, %q, and is not trusted in the ordinary way: %w", leaf.Issuer, err)
		}
		return nil
	case !bytes.Equal(leaf.RawIssuer, own.RawSubject) || leaf.CheckSignatureFrom(own) != nil:
		return fmt.Errorf("its certificate is from a foreign authority, which calls itself %q; this one is %q", leaf.Issuer, own.Subject)
	case leaf.Subject.String() != "CN="+app.String():
		return fmt.Errorf("its certificate is another application's: it names %q", leaf.Subject)
	case now.After(leaf.NotAfter):
		return fmt.Errorf("its certificate expired at %s", leaf.NotAfter.Format(time.RFC3339))
	default:
		options.Roots = x509.NewCertPool()
		options.Roots.AddCert(own)
		_, err := leaf.Verify(options)
		return err
	}
}
