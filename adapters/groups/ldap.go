package groups

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-ldap/ldap/v3"
)

// LDAP is a directory, in the terms of Hadoop's LdapGroupsMapping.
type LDAP struct {
	// URLs are tried in turn, each for AttemptsEach, until Attempts have failed and each has had one.
	URLs                   []string
	Attempts, AttemptsEach int
	// TLS holds for ldap: URLs too. Authorities are certificates in DER; with none, the host's are trusted.
	TLS         bool
	Authorities [][]byte
	// Logins are tried in turn when one is refused. With none the search is anonymous.
	Logins                               []Login
	ConnectLimit, ReadLimit, SearchLimit time.Duration

	UserBase, GroupBase string
	// UserFilter has {0} for the user's name.
	UserFilter, GroupFilter string
	// FilterValues, unless empty, names the user's attributes, or userDN, that stand for {0}, {1} and so on in GroupFilter.
	FilterValues []string
	// These name attributes. MemberOf may be empty.
	MemberOf, Member, GroupName, PosixUser, PosixGroup string
	// Levels is how far up groups of groups are followed.
	Levels int

	// current counts the fail-overs, so that a server which is down delays only one look-up.
	current atomic.Int64
}

// Login is a simple bind.
type Login struct{ User, Password string }

// Check returns what is wrong with the URLs or the filters.
func (l *LDAP) Check() error {
	var err error
	if len(l.URLs) == 0 {
		err = errors.New("there is no URL")
	}
	for _, address := range l.URLs {
		if scheme, _, _ := strings.Cut(strings.ToLower(address), "://"); scheme != "ldap" && scheme != "ldaps" {
			err = errors.Join(err, fmt.Errorf("%q begins with neither ldap:// nor ldaps://", address))
		}
	}
	for _, filter := range []string{l.UserFilter, l.GroupFilter} {
		if _, failure := ldap.CompileFilter(fill(filter)); failure != nil {
			err = errors.Join(err, fmt.Errorf("the filter %q: %w", filter, failure))
		}
	}
	return err
}

func (l *LDAP) groups(ctx context.Context, user string) (groups []string, err error) {
	logins, server, tried := slices.Clone(l.Logins), l.current.Load(), 0
	for range max(l.Attempts, l.AttemptsEach*(len(l.URLs)-1)+1, 1) {
		address := l.URLs[server%int64(len(l.URLs))]
		if groups, err = l.attempt(ctx, address, logins, user); err == nil {
			return groups, nil
		}
		if ldap.IsErrorWithCode(err, ldap.LDAPResultInvalidCredentials) && len(logins) > 1 {
			logins = append(logins[1:], logins[0])
		} else if tried++; tried >= l.AttemptsEach {
			l.current.CompareAndSwap(server, server+1)
			server, tried = l.current.Load(), 0
		}
		err = fmt.Errorf("ask %s: %w", address, err)
	}
	return nil, err
}

func (l *LDAP) attempt(ctx context.Context, address string, logins []Login, user string) ([]string, error) {
	conn, base, err := l.connect(address)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	conn.SetTimeout(l.ReadLimit)
	if len(logins) > 0 && logins[0].Password != "" { // without one, a bind is anonymous anyway
		if err := conn.Bind(logins[0].User, logins[0].Password); err != nil {
			return nil, fmt.Errorf("log in as %q: %w", logins[0].User, err)
		}
	}
	return search{LDAP: l, conn: conn, base: base}.groupsOf(user)
}

// connect also returns the name in the URL's path, beneath which Java takes the search bases to lie.
func (l *LDAP) connect(text string) (*ldap.Conn, string, error) {
	server, err := url.Parse(text)
	if err != nil {
		return nil, "", err
	}
	if l.TLS {
		server.Scheme = "ldaps"
	}
	secure := &tls.Config{ServerName: server.Hostname(), MinVersion: tls.VersionTLS12}
	if len(l.Authorities) > 0 {
		secure.RootCAs = x509.NewCertPool()
	}
	for _, der := range l.Authorities {
		certificate, err := x509.ParseCertificate(der)
		if err != nil {
			return nil, "", fmt.Errorf("the truststore: %w", err)
		}
		secure.RootCAs.AddCert(certificate)
	}
	conn, err := ldap.DialURL(server.String(), ldap.DialWithDialer(&net.Dialer{Timeout: l.ConnectLimit}), ldap.DialWithTLSConfig(secure))
	return conn, strings.TrimPrefix(server.Path, "/"), err
}
