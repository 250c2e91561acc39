package kerberos

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"bobbin/adapters/kerberos/internal/gss"
	"bobbin/adapters/kerberos/internal/krb"
)

// Acceptor tells who made an HTTP request, by SPNEGO. It is safe for concurrent use, and never asks the KDC.
type Acceptor struct {
	options Options
	read    ReadFile
	rules   *Rules
	service krb.Principal // zero for any HTTP principal
	seen    replays
}

// Caller is who has authenticated.
type Caller struct {
	// User is what auth_to_local makes of Principal.
	User, Principal string
	// Reply, unless empty, is the server's own proof: the value of the response's WWW-Authenticate.
	Reply string
}

// NewAcceptor reads no keytab yet.
func NewAcceptor(options Options, read ReadFile) (a *Acceptor, err error) {
	a = &Acceptor{options: options, read: read}
	if options.Principal != "*" {
		if a.service, err = krb.ParsePrincipal(options.Principal, options.Profile.DefaultRealm); err != nil {
			return nil, err
		}
	}
	if a.rules, err = ParseRules(options.Rules, options.Mechanism, options.Profile.DefaultRealm); err != nil {
		return nil, err
	}
	return a, nil
}

// Check fails if the keytab cannot be read, or has no key for a principal that was named.
func (a *Acceptor) Check(ctx context.Context) (err error) {
	if a.service == (krb.Principal{}) {
		_, err = a.read(ctx, a.options.Keytab)
	} else {
		_, err = a.options.readKeys(ctx, a.read, a.service, a.options.Profile.Ciphers)
	}
	return err
}

// Accept takes the value of an Authorization header, once. Its error is for the node's log, not for the caller.
func (a *Acceptor) Accept(ctx context.Context, authorization string) (Caller, error) {
	received, found := decodeHeader(authorization)
	if !found {
		return Caller{}, errors.New("the request has no Negotiate token")
	}
	token, answer, err := gss.ReadProposal(received)
	if err != nil {
		return Caller{}, err
	}
	request, err := gss.ReadRequest(token)
	if err != nil {
		return Caller{}, err
	}
	client, err := a.verify(ctx, request)
	if err != nil {
		return Caller{}, err
	}
	caller := Caller{Principal: client.String()}
	if caller.User, err = a.rules.ShortName(caller.Principal); err != nil {
		return Caller{}, err
	}
	reply, err := request.Reply()
	if err == nil {
		reply, err = answer(reply)
	}
	if len(reply) > 0 {
		caller.Reply = encodeHeader(reply)
	}
	return caller, err
}

func (a *Acceptor) verify(ctx context.Context, request *gss.Request) (krb.Principal, error) {
	service := request.Service()
	if anyHost := a.service == (krb.Principal{}); service != a.service && (!anyHost || !strings.HasPrefix(service.Name, "HTTP/")) {
		return krb.Principal{}, fmt.Errorf("the ticket is for %.200q, and this server is %s", service, a.options.Principal)
	}
	keys, err := a.options.readKeys(ctx, a.read, service, a.options.Profile.Ciphers)
	if err != nil {
		return krb.Principal{}, err
	}
	now, skew := a.options.now(), a.options.Profile.ClockSkew
	client, err := request.Verify(keys, now, skew)
	if err == nil {
		if err = a.options.Profile.CheckTransit(client.Realm, service.Realm, request.Unchecked()); err != nil {
			err = fmt.Errorf("the ticket of %s %w", client, err)
		}
	}
	if err == nil && !a.seen.add(sha256.Sum256(request.Proof()), now, 2*skew) {
		err = fmt.Errorf("the token of %s is a replay", client)
	}
	return client, err
}

// replays remembers proofs for between one and two periods.
type replays struct {
	mu            sync.Mutex
	recent, older map[[sha256.Size]byte]bool
	since         time.Time
}

// add reports whether the proof is new.
func (r *replays) add(proof [sha256.Size]byte, now time.Time, period time.Duration) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if now.Sub(r.since) > period {
		r.recent, r.older, r.since = map[[sha256.Size]byte]bool{}, r.recent, now
	}
	if r.recent[proof] || r.older[proof] {
		return false
	}
	r.recent[proof] = true
	return true
}
