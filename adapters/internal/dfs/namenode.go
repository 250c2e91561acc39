package dfs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"time"

	"bobbin/adapters/internal/ipc"
)

// failoverPause separates rounds of attempts while no NameNode is ready.
const failoverPause = 250 * time.Millisecond

var errSilent = errors.New("it is silent")

// nameNode is the connection to whichever NameNode is active. It carries one call at a time.
type nameNode struct {
	route

	mu      sync.Mutex
	current int
	conn    *ipc.Client // nil until dialled
}

// setback is an attempt that brought no final answer.
type setback struct {
	cause error
	// alive means that a server is there, but slow or not ready.
	alive bool
	// refused means that it did not let us in. Another may, but waiting will not help.
	refused bool
}

// call repeats a request until a NameNode answers it. A name service, or a NameNode that is only
// slow or not ready, is tried for the stall time. What the NameNode raised is an [*ipc.RemoteError].
func (n *nameNode) call(ctx context.Context, request *ipc.Request) ([]byte, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	ctx, cancel := context.WithTimeoutCause(ctx, n.stall, fmt.Errorf("no progress for %v", n.stall))
	defer cancel()
	var last error
	for began := time.Now(); ; {
		var round setback
		for range n.addresses {
			result, failed, err := n.attempt(ctx, request)
			if failed == nil {
				return result, err
			}
			if ctx.Err() != nil {
				return nil, n.giveUp(ctx, last)
			}
			if !round.refused {
				round = setback{cause: fmt.Errorf("%s: %w", n.addresses[n.current], failed.cause), alive: failed.alive, refused: failed.refused}
			}
			last = round.cause
			n.hangUp()
			n.current = (n.current + 1) % len(n.addresses)
		}
		switch {
		case round.refused:
			return nil, n.refusal(last)
		case len(n.addresses) == 1 && !round.alive && time.Since(began) >= n.outage:
			return nil, n.giveUp(ctx, last)
		}
		select {
		case <-time.After(failoverPause):
		case <-ctx.Done():
			return nil, n.giveUp(ctx, last)
		}
	}
}

// deadTokenError is the refusal of a token, which no wait will mend.
type deadTokenError struct{ error }

func (deadTokenError) Unwrap() error { return fs.ErrPermission }

// refusal takes only a token's as final. The node's own login may be mended, by a new keytab for one.
func (n *nameNode) refusal(cause error) error {
	err := fmt.Errorf("cannot log in as %q to the NameNode %s", n.user, firstLine(cause))
	remote, answered := errors.AsType[*ipc.RemoteError](cause)
	if n.delegated && answered && (remote.Named("InvalidToken") || remote.Named("AccessControlException")) {
		return deadTokenError{err}
	}
	return err
}

// giveUp does not wrap the last failure. It may be io.EOF, which would pass for the end of a file.
func (n *nameNode) giveUp(ctx context.Context, last error) error {
	text := "no NameNode answers at " + strings.Join(n.addresses, " or ")
	if last != nil {
		text += ": " + firstLine(last)
	}
	if ctx.Err() != nil {
		return fmt.Errorf("%w: %s", context.Cause(ctx), text)
	}
	return errors.New(text)
}

// firstLine drops Java's stack.
func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}

func (n *nameNode) attempt(ctx context.Context, request *ipc.Request) ([]byte, *setback, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, n.patience(), errSilent)
	defer cancel()
	reused := n.conn != nil
	if !reused {
		if err := n.dial(ctx); err != nil {
			return nil, judge(err), nil
		}
	}
	result, err := n.conn.Send(ctx, request)
	remote, answered := errors.AsType[*ipc.RemoteError](err)
	switch broken := n.conn.Err() != nil; {
	case err == nil, answered && !broken && !isPassing(remote):
		return result, nil, err
	case reused && broken: // a NameNode drops idle connections
		n.hangUp()
		return n.attempt(ctx, request)
	default:
		return nil, judge(err), nil
	}
}

func (n *nameNode) dial(ctx context.Context) (err error) {
	address := n.addresses[n.current]
	for _, prove := range n.proofs {
		options := prove(ctx, address)
		options.Protocol = nameNodeProtocol
		if n.conn, err = ipc.Dial(ctx, address, options); err == nil || !judge(err).refused {
			break
		}
	}
	return err
}

func judge(err error) *setback {
	if remote, answered := errors.AsType[*ipc.RemoteError](err); answered {
		return &setback{cause: err, alive: true, refused: !isPassing(remote)}
	}
	return &setback{cause: err, alive: errors.Is(err, errSilent), refused: errors.As(err, new(ipc.RefusalError))}
}

// isPassing reports whether an exception only says "not here" or "not now".
func isPassing(e *ipc.RemoteError) bool {
	return e.Named("StandbyException") || e.Named("ObserverRetryOnActiveException") ||
		e.Named("RetriableException") || e.Named("NotReplicatedYetException")
}

func (n *nameNode) hangUp() {
	if n.conn != nil {
		n.conn.Close()
		n.conn = nil
	}
}

func (n *nameNode) close() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.hangUp()
}
