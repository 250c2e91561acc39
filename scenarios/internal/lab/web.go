package lab

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"

	"github.com/jcmturner/gokrb5/v8/spnego"
)

// Get fetches a page of the lab, and follows no redirection. Under Kerberos it
// authenticates as user by SPNEGO, unless that is empty.
func (l *Lab) Get(ctx context.Context, user, url string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, http.NoBody)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", "application/json")
	if user != "" && l.kerberized() {
		if err := l.Negotiate(request, user); err != nil {
			return nil, err
		}
	}
	return l.Transport().RoundTrip(request)
}

// Transport trusts the lab's certificate. It ignores proxy variables, and keeps no connection to a daemon that may restart.
func (l *Lab) Transport() *http.Transport {
	roots := x509.NewCertPool()
	if certificate, err := os.ReadFile(l.Certificate()); err == nil {
		roots.AppendCertsFromPEM(certificate)
	}
	return &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{RootCAs: roots}}
}

// Negotiate gives a request user's SPNEGO header for the lab's web servers.
func (l *Lab) Negotiate(request *http.Request, user string) error {
	login, err := l.goLogin(user)
	if err != nil {
		return err
	}
	return spnego.SetSPNEGOHeader(login, request, "HTTP/localhost")
}

// GetJSON decodes a page that HDFS's superuser asks for.
func (l *Lab) GetJSON(ctx context.Context, url string, into any) error {
	response, err := l.Get(ctx, superuser, url)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", url, response.Status)
	}
	if err := json.NewDecoder(response.Body).Decode(into); err != nil {
		return fmt.Errorf("%s: %w", url, err)
	}
	return nil
}

// listensAt returns a daemon's test of readiness, by the setting that holds its address.
func listensAt(key string) func(*Lab, context.Context) error {
	return func(l *Lab, ctx context.Context) error {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp4", l.Setting(key))
		if err != nil {
			return err
		}
		return conn.Close()
	}
}

// Listens reports whether a NameNode or ResourceManager accepts connections at one of its addresses.
func (l *Lab) Listens(ctx context.Context, daemon Daemon, key string) bool {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp4", l.MemberSetting(daemon, key))
	return err == nil && conn.Close() == nil
}

// webRoot returns the URL of a daemon's web server, by the keys of its policy and of its two addresses.
func (l *Lab) webRoot(daemon Daemon, policy, plain, secure string) string {
	if l.Setting(policy) == "HTTPS_ONLY" {
		return "https://" + l.MemberSetting(daemon, secure)
	}
	return "http://" + l.MemberSetting(daemon, plain)
}
