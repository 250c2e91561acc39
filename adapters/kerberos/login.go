package kerberos

import (
	"context"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"bobbin/adapters/kerberos/internal/gss"
	"bobbin/adapters/kerberos/internal/kdc"
	"bobbin/adapters/kerberos/internal/krb"
)

// Login is a principal's tickets. It gets each when it is needed, and again once it has aged.
// It is safe for concurrent use.
type Login struct {
	options Options
	kdc     *kdc.Client
	logIn   func(context.Context) (krb.Ticket, error)
	// asking lets one caller at a time wait for the KDC. The others find what it got.
	asking *semaphore.Weighted

	mu      sync.Mutex
	tickets map[krb.Principal]krb.Ticket
}

// granter stands for the ticket-granting service in a login's tickets.
var granter krb.Principal

func newLogin(options Options) *Login {
	return &Login{
		options: options, kdc: &kdc.Client{Profile: options.Profile, Now: options.now},
		asking: semaphore.NewWeighted(1), tickets: map[krb.Principal]krb.Ticket{},
	}
}

// NewLogin returns a login by keytab, which has asked nobody yet. It never renews
// a ticket but logs in anew, so the realm's limit on renewals does not end it.
func NewLogin(options Options, read ReadFile) *Login {
	l := newLogin(options)
	l.logIn = func(ctx context.Context) (krb.Ticket, error) {
		client, err := krb.ParsePrincipal(options.Principal, options.Profile.DefaultRealm)
		if err != nil {
			return krb.Ticket{}, err
		}
		keys, err := options.readKeys(ctx, read, client, options.Profile.LoginCiphers)
		if err != nil {
			return krb.Ticket{}, err
		}
		return l.kdc.LogIn(ctx, client, keys)
	}
	return l
}

// NewCacheLogin returns the login of whoever ran kinit.
func NewCacheLogin(options Options, read ReadFile) *Login {
	l := newLogin(options)
	l.logIn = func(ctx context.Context) (krb.Ticket, error) {
		content, err := read(ctx, options.Keytab)
		if err != nil {
			return krb.Ticket{}, fmt.Errorf("read the ticket cache: %w", err)
		}
		ticket, err := krb.ParseCache(content)
		if err == nil && !options.now().Before(ticket.End) {
			err = fmt.Errorf("the ticket of %s has expired; run kinit", ticket.Client)
		}
		return ticket, err
	}
	return l
}

// Principal logs in, unless that is done, and returns as whom.
func (l *Login) Principal(ctx context.Context) (string, error) {
	ticket, err := l.ticket(ctx, granter)
	if err != nil {
		return "", err
	}
	return ticket.Client.String(), nil
}

// dueAt leaves a fifth of a ticket's life for getting the next.
func dueAt(ticket krb.Ticket) time.Time { return ticket.End.Add(-ticket.End.Sub(ticket.Start) / 5) }

func (l *Login) cached(service krb.Principal) (ticket krb.Ticket, fresh bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	ticket = l.tickets[service]
	return ticket, l.options.now().Before(dueAt(ticket))
}

func (l *Login) forget(service krb.Principal) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.tickets, service)
}

// ticket makes do with an aged one while no new one can be had.
func (l *Login) ticket(ctx context.Context, service krb.Principal) (krb.Ticket, error) {
	ticket, err := l.refresh(ctx, service)
	if err == nil || l.options.now().Before(ticket.End) {
		return ticket, nil
	}
	return krb.Ticket{}, err
}

// refresh returns the old ticket together with an error.
func (l *Login) refresh(ctx context.Context, service krb.Principal) (krb.Ticket, error) {
	ticket, fresh := l.cached(service)
	if fresh {
		return ticket, nil
	}
	err := l.asking.Acquire(ctx, 1)
	if err == nil {
		defer l.asking.Release(1)
		ticket, err = l.obtain(ctx, service)
	}
	if err != nil {
		return ticket, fmt.Errorf("no Kerberos ticket: %w", err)
	}
	return ticket, nil
}

// obtain is refresh for the caller whose turn it is.
func (l *Login) obtain(ctx context.Context, service krb.Principal) (krb.Ticket, error) {
	old, fresh := l.cached(service)
	if fresh {
		return old, nil
	}
	get := l.logIn
	if service != granter {
		get = func(ctx context.Context) (krb.Ticket, error) { return l.redeem(ctx, service) }
	}
	ticket, err := get(ctx)
	if err != nil {
		return old, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.tickets[service] = ticket
	return ticket, nil
}

func (l *Login) redeem(ctx context.Context, service krb.Principal) (krb.Ticket, error) {
	_, reused := l.cached(granter)
	granting, err := l.obtain(ctx, granter)
	if IsUnreachable(err) || err != nil && !l.options.now().Before(granting.End) {
		return krb.Ticket{}, err
	}
	ticket, err := l.kdc.TicketFor(ctx, granting, service)
	if err == nil || !reused || IsUnreachable(err) {
		return ticket, err
	}
	// The realm's own key may have changed, which voids every ticket-granting ticket.
	granting, again := l.logIn(ctx)
	if again != nil {
		return krb.Ticket{}, err
	}
	l.mu.Lock()
	l.tickets[granter] = granting
	l.mu.Unlock()
	return l.kdc.TicketFor(ctx, granting, service)
}

func (l *Login) initiate(ctx context.Context, service krb.Principal) (*gss.Initiator, error) {
	ticket, err := l.ticket(ctx, service)
	if err != nil {
		return nil, err
	}
	return gss.Initiate(ticket, l.options.now())
}

// refused drops a ticket that a server has turned down, since the service's key may have changed.
func (l *Login) refused(service krb.Principal, refusal error) error {
	ticket, _ := l.cached(service)
	l.forget(service)
	return fmt.Errorf("the server refused a ticket that the KDC made with version %d of the key of %s; it has a stale key, or there is clock skew: %w",
		ticket.Sealed.EncPart.KVNO, service, refusal)
}
