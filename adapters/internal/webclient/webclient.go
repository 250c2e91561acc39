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
	"net/netip"
	"net/url"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	"bobbin/adapters/internal/deadline"
)

const (
	idleLife       = 10 * time.Second
	maxHeaderBytes = 1 << 20
	// metadataPatience is short, since outside a cloud nothing answers at that address.
	metadataPatience = 10 * time.Second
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

	metadata bool
}

// ForMetadata returns the options for asking a cloud's metadata service, which no other Transport reaches.
func (o Options) ForMetadata() Options {
	o.metadata, o.Proxy, o.Patience = true, nil, min(o.Patience, metadataPatience)
	return o
}

// metadataAddresses are Amazon's and Google's for IPv6, Azure's second one and Alibaba's. All others are link-local.
var metadataAddresses = []string{"fd00:ec2::254", "fd20:ce::254", "168.63.129.16", "100.100.100.200"}

// refuseMetadata sees the very address that is dialled, so no name or redirection of a tenant's leads to the machine's credentials.
func refuseMetadata(_, address string, _ syscall.RawConn) error {
	to, err := netip.ParseAddrPort(address)
	if ip := to.Addr().Unmap().WithZone(""); ip.IsLinkLocalUnicast() || slices.Contains(metadataAddresses, ip.String()) {
		return errors.New("the address is link-local or that of a cloud's metadata service, which nothing is fetched from")
	}
	return err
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
	if !options.metadata {
		dialer.Control = refuseMetadata
	}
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
