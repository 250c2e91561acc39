package kerberos

import (
	"bobbin/adapters/internal/pause"

	"context"
	"errors"
	"maps"
	"slices"
	"time"
)

// The pauses between attempts to replace a ticket.
const (
	shortestPause = time.Second
	longestPause  = time.Minute
)

// Keep replaces tickets before they expire, until ctx ends. So a stale keytab is reported
// before anything fails, and a short outage of the KDC goes unnoticed.
func (l *Login) Keep(ctx context.Context, complain func(error)) {
	for retry := shortestPause; ; {
		next, err := l.refreshAll(ctx)
		wait := min(max(next.Sub(l.options.now()), shortestPause), longestPause)
		if err == nil {
			retry = shortestPause
		} else if ctx.Err() == nil {
			complain(err)
			wait, retry = retry, min(2*retry, longestPause)
		}
		if !pause.For(ctx, wait) {
			return
		}
	}
}

// refreshAll returns when the next ticket is due.
func (l *Login) refreshAll(ctx context.Context) (next time.Time, err error) {
	if _, err := l.refresh(ctx, granter); err != nil {
		return next, err
	}
	l.mu.Lock()
	services := slices.Collect(maps.Keys(l.tickets))
	l.mu.Unlock()
	for _, service := range services {
		ticket, failure := l.refresh(ctx, service)
		if failure != nil && !IsUnreachable(failure) {
			l.forget(service) // it may be gone for good; its next user will hear why
			continue
		}
		err = errors.Join(err, failure)
		if next.IsZero() || dueAt(ticket).Before(next) {
			next = dueAt(ticket)
		}
	}
	return next, err
}
