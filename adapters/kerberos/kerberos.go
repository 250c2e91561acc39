// Package kerberos logs the node in to a realm, and tells who its callers are.
//
// Keys and tickets stay in memory. No error or printed value of this package holds one.
package kerberos

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"bobbin/adapters/kerberos/internal/kdc"
	"bobbin/adapters/kerberos/internal/krb"
	"bobbin/adapters/kerberos/internal/profile"
)

// Profile is what krb5.conf says.
type Profile = profile.Profile

// LoadProfile reads krb5.conf files that are listed as in KRB5_CONFIG, with all that they include.
func LoadProfile(list string) (Profile, error) { return profile.Load(list) }

// Options say who to be. They hold no secret, and can travel as gob.
type Options struct {
	Profile Profile
	// Principal is without _HOST; see [WithHost]. An [Acceptor] also takes *, for every HTTP principal in its keytab.
	Principal string
	// Keytab is the path that [ReadFile] is given. For [NewCacheLogin] it is the ticket cache's.
	Keytab string
	// Rules and Mechanism are hadoop.security.auth_to_local and its .mechanism. Empty means Hadoop's default.
	Rules, Mechanism string
	// Now, unless nil, replaces the system's clock.
	Now func() time.Time
}

// ReadFile returns what is now in a file. It is called for every use, so the file can be replaced at any time.
type ReadFile func(ctx context.Context, path string) ([]byte, error)

func (o Options) now() time.Time {
	if o.Now != nil {
		return o.Now()
	}
	return time.Now()
}

func (o Options) readKeys(ctx context.Context, read ReadFile, owner krb.Principal, ciphers []int32) (keys []krb.Key, err error) {
	content, err := read(ctx, o.Keytab)
	if err != nil {
		return nil, fmt.Errorf("read the keytab: %w", err)
	}
	if keys, err = krb.ParseKeytab(content); err == nil {
		keys, err = krb.KeysOf(keys, owner, ciphers)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", o.Keytab, err)
	}
	return keys, nil
}

// HasKeyIn reports whether a keytab has a usable key for the principal.
func (o Options) HasKeyIn(keytab []byte) bool {
	owner, err := krb.ParsePrincipal(o.Principal, o.Profile.DefaultRealm)
	if err == nil {
		_, err = o.readKeys(context.Background(), func(context.Context, string) ([]byte, error) { return keytab, nil }, owner, o.Profile.Ciphers)
	}
	return err == nil
}

// ShortName returns the user that the rules make of the principal.
func (o Options) ShortName() (string, error) {
	principal, err := krb.ParsePrincipal(o.Principal, o.Profile.DefaultRealm)
	if err != nil {
		return "", err
	}
	rules, err := ParseRules(o.Rules, o.Mechanism, o.Profile.DefaultRealm)
	if err != nil {
		return "", err
	}
	return rules.ShortName(principal.String())
}

// WithHost puts a host in place of the _HOST in SERVICE/_HOST@REALM.
func WithHost(principal, host string) string {
	name, realm, hasRealm := strings.Cut(principal, "@")
	service, found := strings.CutSuffix(name, "/_HOST")
	if !found {
		return principal
	}
	if name = service + "/" + strings.ToLower(host); hasRealm {
		return name + "@" + realm
	}
	return name
}

// IsUnreachable reports whether an error is only that no KDC answered.
func IsUnreachable(err error) bool { return errors.Is(err, kdc.ErrUnreachable) }
