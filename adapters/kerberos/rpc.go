package kerberos

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strings"

	"bobbin/adapters/internal/ipc"
	"bobbin/adapters/internal/javaregexp"
	"bobbin/adapters/internal/pb"
	"bobbin/adapters/internal/sasl"
	"bobbin/adapters/kerberos/internal/gss"
	"bobbin/adapters/kerberos/internal/krb"
)

// Server says which principal a Hadoop server may have.
type Server struct {
	// Key is the setting that gave Principal, and with .pattern after it Pattern.
	Key string
	// Principal may have _HOST, for the server's name.
	Principal string
	// Pattern, unless empty, is a glob that takes Principal's place.
	Pattern string
}

// ServerIn reads a setting such as yarn.resourcemanager.principal.
func ServerIn(settings map[string]string, key string) Server {
	return Server{Key: key, Principal: strings.TrimSpace(settings[key]), Pattern: strings.TrimSpace(settings[key+".pattern"])}
}

// Check fails if no server could match.
func (s Server) Check() error {
	if s.Pattern != "" {
		_, err := javaregexp.Glob(s.Pattern)
		return err
	}
	if name, _, _ := strings.Cut(s.Principal, "@"); strings.Count(name, "/") != 1 {
		return fmt.Errorf("%s must be SERVICE/HOST@REALM", s.Key)
	}
	return nil
}

// identify returns the principal that a server at host advertises, if the settings allow it.
func (s Server) identify(ctx context.Context, profile Profile, host, service, advertised string) (krb.Principal, error) {
	claimed := krb.Principal{Name: service + "/" + advertised, Realm: profile.RealmOf(advertised)}
	if err := s.Check(); err != nil {
		return claimed, err
	}
	configured, err := krb.ParsePrincipal(WithHost(s.Principal, advertised), claimed.Realm)
	named := err == nil && configured.Name == claimed.Name
	if named {
		claimed.Realm = configured.Realm
	}
	if s.Pattern != "" {
		if glob, _ := javaregexp.Glob(s.Pattern); !glob.MatchString(claimed.String()) {
			return claimed, fmt.Errorf("the server claims to be %.200q, which does not match %s.pattern, %s", claimed, s.Key, s.Pattern)
		}
		return claimed, nil
	}
	if !named || strings.Contains(s.Principal, "/_HOST") && !strings.EqualFold(host, advertised) && !slices.Contains(canonicalNames(ctx, host), advertised) {
		return claimed, fmt.Errorf("the server claims to be %.200q, and %s says %s", claimed, s.Key, WithHost(s.Principal, host))
	}
	return claimed, nil
}

// canonicalNames returns the names that a host's addresses lead back to, and that lead to those addresses.
func canonicalNames(ctx context.Context, host string) (names []string) {
	resolver := net.DefaultResolver
	addresses, _ := resolver.LookupHost(ctx, host)
	for _, address := range addresses {
		candidates, _ := resolver.LookupAddr(ctx, address)
		for _, name := range candidates {
			name = strings.ToLower(strings.TrimSuffix(name, "."))
			if back, _ := resolver.LookupHost(ctx, name); slices.Contains(back, address) {
				names = append(names, name)
			}
		}
	}
	return names
}

// Mechanism authenticates one RPC connection to host:port, while ctx lasts.
func (l *Login) Mechanism(ctx context.Context, address string, server Server, protection []sasl.Protection) ipc.ClientMechanism {
	return mechanism(func(offer *pb.SaslAuth) (sasl.Exchange, error) {
		if offer.GetMethod() != "KERBEROS" || offer.GetMechanism() != "GSSAPI" {
			return nil, ipc.ErrOtherMethod
		}
		host, _, _ := net.SplitHostPort(address)
		service, err := server.identify(ctx, l.options.Profile, host, offer.GetProtocol(), offer.GetServerId())
		if err != nil {
			return nil, err
		}
		return l.Exchange(ctx, service.String(), protection)
	})
}

type mechanism func(*pb.SaslAuth) (sasl.Exchange, error)

func (m mechanism) Accept(offer *pb.SaslAuth) (sasl.Exchange, error) { return m(offer) }

// Exchange begins SASL's GSSAPI with SERVICE/HOST, in the host's realm unless one is given.
func (l *Login) Exchange(ctx context.Context, principal string, protection []sasl.Protection) (sasl.Exchange, error) {
	_, host, _ := strings.Cut(principal, "/")
	service, err := krb.ParsePrincipal(principal, l.options.Profile.RealmOf(host))
	if err != nil {
		return nil, err
	}
	initiator, err := l.initiate(ctx, service)
	if err != nil {
		return nil, err
	}
	return exchange{Exchange: gss.NewExchange(initiator, protection), login: l, service: service}, nil
}

type exchange struct {
	*gss.Exchange
	login   *Login
	service krb.Principal
}

// Refused is called by the RPC client.
func (e exchange) Refused(refusal error) error { return e.login.refused(e.service, refusal) }
