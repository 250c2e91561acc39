package worker

import (
	"context"
	"sync"
	"sync/atomic"

	"bobbin/adapters/kerberos"
)

// lentLogin keeps the node's tickets from one download to the next, and the keytab that came last.
type lentLogin struct {
	once   sync.Once
	login  *kerberos.Login
	keytab atomic.Pointer[[]byte]
}

// update returns the login for a request, or nil if it is not the node's.
func (l *lentLogin) update(request Request) *kerberos.Login {
	if request.Kerberos == nil {
		return nil
	}
	l.keytab.Store(&request.Keytab)
	l.once.Do(func() {
		l.login = kerberos.NewLogin(*request.Kerberos, func(context.Context, string) ([]byte, error) { return *l.keytab.Load(), nil })
	})
	return l.login
}
