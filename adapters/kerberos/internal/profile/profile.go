// Package profile reads krb5.conf as MIT's library does. It takes what a client needs, and ignores the rest.
package profile

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Profile is what krb5.conf says. It holds no secret.
type Profile struct {
	DefaultRealm string
	// KDCs are each realm's, as they were written.
	KDCs map[string][]string
	// LookUpKDCs lets DNS name those of a realm that has none listed.
	LookUpKDCs bool
	// Domains give the realm of a host, or of all beneath a domain.
	Domains map[string]string

	ClockSkew, TicketLife time.Duration
	// Ciphers are the permitted encryption types, best first. All are AES. LoginCiphers are those of them that a login asks for.
	Ciphers, LoginCiphers []int32
	// Paths have, by a client's realm and then a server's, the realms that a ticket may pass through.
	Paths map[string]map[string][]string
}

// Load reads files that are listed as in KRB5_CONFIG. The first value of a setting wins, and one file must exist.
func Load(list string) (Profile, error) {
	var found relations
	absent := errors.New("no krb5.conf is named")
	for _, name := range filepath.SplitList(list) {
		more, err := parseFile(name, 0)
		if missing, ok := err.(*fs.PathError); ok && errors.Is(missing, fs.ErrNotExist) { //nolint:errorlint // one that is wrapped is a missing include
			if absent != nil {
				absent = err
			}
			continue
		}
		if err != nil {
			return Profile{}, err
		}
		found, absent = append(found, more...), nil
	}
	if absent != nil {
		return Profile{}, absent
	}
	return interpret(found)
}

func interpret(found relations) (Profile, error) {
	p := Profile{
		KDCs: map[string][]string{}, Domains: map[string]string{}, LookUpKDCs: true,
		ClockSkew: 5 * time.Minute, TicketLife: 24 * time.Hour, Ciphers: aesCiphers,
	}
	for _, r := range found {
		switch name := r.path[1]; {
		case r.path[0] == "realms" && len(r.path) == 3 && r.path[2] == "kdc":
			p.KDCs[name] = append(p.KDCs[name], firstWord(r.value))
		case r.path[0] == "domain_realm" && p.Domains[strings.ToLower(name)] == "":
			p.Domains[strings.ToLower(name)] = r.value
		case r.path[0] == "capaths" && len(r.path) == 3:
			p.addPath(name, r.path[2], strings.Fields(r.value))
		}
	}
	var requested []int32
	err := errors.Join(
		read(found, "default_realm", &p.DefaultRealm, func(text string) (string, error) { return text, nil }),
		read(found, "dns_fallback", &p.LookUpKDCs, parseBool),
		read(found, "dns_lookup_kdc", &p.LookUpKDCs, parseBool),
		read(found, "clockskew", &p.ClockSkew, parseDuration),
		read(found, "ticket_lifetime", &p.TicketLife, parseDuration),
		read(found, "permitted_enctypes", &p.Ciphers, parseCiphers),
		read(found, "default_tkt_enctypes", &requested, parseCiphers),
	)
	p.LoginCiphers = p.Ciphers
	if requested != nil {
		p.LoginCiphers = slices.DeleteFunc(slices.Clone(requested), func(cipher int32) bool { return !slices.Contains(p.Ciphers, cipher) })
	}
	if err == nil && len(p.LoginCiphers) == 0 {
		err = errors.New("default_tkt_enctypes and permitted_enctypes have no AES type in common")
	}
	return p, err
}

func read[T any](found relations, tag string, into *T, parse func(string) (T, error)) error {
	given := found.all("libdefaults", tag)
	if len(given) == 0 {
		return nil
	}
	value, err := parse(given[0].value)
	if err != nil {
		return fmt.Errorf("%s: %s: %w", given[0].where, tag, err)
	}
	*into = value
	return nil
}

// RealmOf returns the realm of a host's services.
func (p Profile) RealmOf(host string) string {
	for name := strings.ToLower(host); name != ""; {
		if realm := p.Domains[name]; realm != "" {
			return realm
		}
		if rest, dotted := strings.CutPrefix(name, "."); dotted {
			name = rest
		} else if dot := strings.IndexByte(name, '.'); dot >= 0 {
			name = name[dot:]
		} else {
			break
		}
	}
	return p.DefaultRealm
}
