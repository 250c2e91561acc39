// Package zookeeper keeps the service registry in ZooKeeper.
package zookeeper

import (
	"bobbin/adapters/internal/pause"

	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-zookeeper/zk"

	"bobbin/adapters/kerberos"
	"bobbin/domain/registry"
	"bobbin/ports"
)

// Options say how to reach the registry, and as whom.
type Options struct {
	// Servers are host:port.
	Servers []string
	// Root is the path of the registry's root in ZooKeeper.
	Root                           registry.Path
	SessionTimeout, ConnectTimeout time.Duration
	// A call that finds no connection is made Retries more times, after pauses that double from RetryPause up to RetryCeiling.
	Retries                  int
	RetryPause, RetryCeiling time.Duration

	// ServerPrincipal is for SASL. Empty means zookeeper/_HOST.
	ServerPrincipal string
	// DigestID, unless empty, logs in with DigestPassword.
	DigestID, DigestPassword string
}

// Tree is a [ports.Tree] and a [ports.Election]. It is safe for concurrent use,
// and connects again whenever it has lost its connection or its session.
type Tree struct {
	options Options
	login   *kerberos.Login
	conn    *zk.Conn
	// trouble is why the last connection failed. The library would only say that there is none.
	trouble atomic.Pointer[error]
	// shunnedSince is when servers began to hang up. Only the library's one connecting goroutine uses it.
	shunnedSince time.Time

	digesting sync.Mutex
	digested  bool
}

// Open returns at once, and connects in the background. With a login, no connection is used that SASL has not authenticated.
func Open(options Options, login *kerberos.Login) (*Tree, error) {
	t := &Tree{options: options, login: login}
	conn, _, err := zk.Connect(options.Servers, options.SessionTimeout,
		zk.WithDialer(t.dial), zk.WithHostProvider(&namedServers{}), zk.WithLogger(silence{}),
		zk.WithMaxConnBufferSize(largestRequest), zk.WithMaxBufferSize(largestAnswer))
	t.conn = conn
	return t, err
}

const (
	// largestRequest has room for a record, its path and its ACL.
	largestRequest = registry.MaxRecordBytes + 64<<10
	// largestAnswer has room for the names of some 200,000 children.
	largestAnswer = 16 << 20
)

// CheckLogin waits for ZooKeeper's word on the login, and returns an error only if that is no.
// It does not wait for servers that cannot be dialled, but asks again one that hangs up, as a starting one does.
func (t *Tree) CheckLogin(ctx context.Context) error {
	for again := true; again; {
		err := t.call(ctx, func(bool) error {
			_, _, err := t.conn.Exists("/")
			return err
		})
		if IsRefusal(err) {
			return err
		}
		failure, failed := errors.AsType[*net.OpError](err)
		down := failed && failure.Op == "dial"
		again = !down && ctx.Err() == nil && errors.As(err, new(unreachableError))
	}
	return nil
}

// Close ends the session, which gives up any office.
func (t *Tree) Close() { t.conn.Close() }

type silence struct{}

func (silence) Printf(string, ...any) {}

func (t *Tree) full(path registry.Path) string {
	if path == registry.Root {
		return string(t.options.Root)
	}
	return strings.TrimSuffix(string(t.options.Root), "/") + string(path)
}

// answers are those errors of the library that are ZooKeeper's word, and not a lack of one.
var answers = map[error]error{
	zk.ErrNoNode:                  known{fs.ErrNotExist, "no such node"},
	zk.ErrNodeExists:              known{fs.ErrExist, "it exists"},
	zk.ErrNoAuth:                  known{fs.ErrPermission, "permission denied"},
	zk.ErrNotEmpty:                errors.New("it has children"),
	zk.ErrBadVersion:              ports.ErrChanged,
	zk.ErrInvalidACL:              errors.New("ZooKeeper refuses the ACL; for sasl accounts it needs the SASLAuthenticationProvider"),
	zk.ErrInvalidPath:             errors.New("ZooKeeper refuses the path"),
	zk.ErrNoChildrenForEphemerals: errors.New("its parent is ephemeral"),
	zk.ErrShortBuffer:             errors.New("the request is too large"),
}

type known struct {
	kind error
	text string
}

func (k known) Error() string { return k.text }
func (k known) Unwrap() error { return k.kind }

// unreachableError is the failure of a call that ZooKeeper did not answer.
type unreachableError struct{ error }

func (e unreachableError) Unwrap() error { return e.error }

// call makes a call until ZooKeeper answers it. again says that an earlier attempt may have taken effect.
func (t *Tree) call(ctx context.Context, attempt func(again bool) error) error {
	wait := t.options.RetryPause
	for tries := 0; ; tries++ {
		err := t.await(ctx, func() error {
			if err := t.digest(); err != nil {
				return err
			}
			return attempt(tries > 0)
		})
		if answer, ok := answers[err]; ok || err == nil {
			return answer
		}
		if trouble := t.trouble.Load(); trouble != nil && ctx.Err() == nil {
			err = *trouble
		}
		if tries >= t.options.Retries || ctx.Err() != nil || IsRefusal(err) {
			return unreachableError{fmt.Errorf("ZooKeeper at %s: %w", strings.Join(t.options.Servers, ","), err)}
		}
		pause.For(ctx, wait)
		wait = min(2*wait, t.options.RetryCeiling)
	}
}

// await lets a context end the wait for a call of the library, which takes none.
func (t *Tree) await(ctx context.Context, call func() error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	result := make(chan error, 1)
	go func() { result <- call() }()
	select {
	case err := <-result:
		return err
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// digest logs in once. The library then repeats that on each new connection, before any other request.
func (t *Tree) digest() (err error) {
	t.digesting.Lock()
	defer t.digesting.Unlock()
	if t.options.DigestID != "" && !t.digested {
		err = t.conn.AddAuth(registry.SchemeDigest, []byte(t.options.DigestID+":"+t.options.DigestPassword))
		t.digested = err == nil
	}
	return err
}
