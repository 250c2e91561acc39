// Package webclient makes the HTTP connections of all the schemes that need them.
package webclient

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"sync"
	"time"

	"bobbin/adapters/internal/deadline"
)

const (
	idleLife       = 10 * time.Second
	maxHeaderBytes = 1 << 20
)

// Transport is an [http.RoundTripper] that bounds every wait, and leaves bodies as they were sent.
type Transport struct {
	plain *http.Transport
	// secure is made on first use, since reading the host's certificates is slow.
	secure func() (*http.Transport, error)
}

// Options configures a [Transport].
type Options struct {
	// Patience is how long a server may be silent.
	Patience time.Duration
	// Certificates names a PEM file to trust, besides the host's own authorities.
	Certificates string
	// Authorities are more to trust, in PEM.
	Authorities string
	// Proxy, unless nil, carries every request.
	Proxy *url.URL
}

// New returns a Transport.
func New(options Options) *Transport {
	t := &Transport{plain: newTransport(options, nil)}
	t.secure = sync.OnceValues(func() (*http.Transport, error) {
		if options.Certificates == "" && options.Authorities == "" {
			return t.plain, nil
		}
		roots, err := x509.SystemCertPool()
		if err != nil {
			return nil, err
		}
		roots.AppendCertsFromPEM([]byte(options.Authorities))
		if options.Certificates != "" {
			if err := AddCertificates(roots, options.Certificates); err != nil {
				return nil, fmt.Errorf("read the trusted certificates: %w", err)
			}
		}
		return newTransport(options, &tls.Config{RootCAs: roots}), nil
	})
	return t
}

// AddCertificates adds those of a PEM file to roots.
func AddCertificates(roots *x509.CertPool, path string) error {
	pem, err := os.ReadFile(path)
	if err == nil && !roots.AppendCertsFromPEM(pem) {
		return fmt.Errorf("%s holds no PEM certificate", path)
	}
	return err
}

// With its own dialer a transport speaks only HTTP/1, so a connection is read only while someone waits.
func newTransport(options Options, config *tls.Config) *http.Transport {
	dialer := net.Dialer{Timeout: options.Patience}
	return &http.Transport{
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := dialer.DialContext(ctx, network, address)
			if err != nil {
				return nil, err
			}
			return &deadline.Conn{Conn: conn, Patience: options.Patience}, nil
		},
		Proxy:                  http.ProxyURL(options.Proxy),
		TLSClientConfig:        config,
		DisableCompression:     true,
		IdleConnTimeout:        idleLife,
		MaxResponseHeaderBytes: maxHeaderBytes,
	}
}

// RoundTrip implements [http.RoundTripper].
func (t *Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme != "https" {
		return t.plain.RoundTrip(request)
	}
	secure, err := t.secure()
	if err != nil {
		return nil, err
	}
	return secure.RoundTrip(request)
}

// Cause strips a failed request of its URL, whose query may be a secret. It
// also hides io.EOF, which would pass for the end of a file.
func Cause(err error) error {
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	return errors.New(err.Error())
}
