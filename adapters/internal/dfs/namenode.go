package dfs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	"bobbin/adapters/internal/ipc"
	"bobbin/adapters/internal/pb"
)

const (
	// failoverPause separates rounds of attempts while no NameNode is ready. It is also the first pause for a busy one.
	failoverPause = 250 * time.Millisecond
	// longestPause is Hadoop's for a busy NameNode.
	longestPause = 15 * time.Second
	// loyalty is how often a NameNode may say that it is busy before the others are asked too. It may be a standby.
	loyalty = 5
)

var errSilent = errors.New("it is silent")

// nameNode is the connection to whichever NameNode is active. It carries one call at a time.
type nameNode struct {
	route

	current  int
	conn     *ipc.Client          // nil until dialled
	defaults *pb.FsServerDefaults // nil until asked for
}

// setback is an attempt that brought no final answer.
type setback struct {
	cause error
	// alive means that a server is there, but slow or not ready.
	alive bool
	// busy means that it asks to be called again later.
	busy bool
	// refused means that it did not let us in. Another may, but waiting will not help.
	refused bool
}

// call repeats a request until a NameNode answers it. A name service, or a NameNode that is only
// slow or not ready, is tried for the stall time. What the NameNode raised is an [*ipc.RemoteError].
func (n *nameNode) call(ctx context.Context, request *ipc.Request, response proto.Message) error {
	ctx, cancel := context.WithTimeoutCause(ctx, n.stall, fmt.Errorf("no progress for %v", n.stall))
	defer cancel()
	var last error
	pauses, turnedAway := backoff{next: failoverPause, most: min(longestPause, n.stall/8)}, 0
	for began := time.Now(); ; {
		var round setback
		for tried := 0; tried < len(n.addresses); {
			failed, err := n.attempt(ctx, request, response)
			if failed == nil {
				return err
			}
			if ctx.Err() != nil {
				return n.giveUp(ctx, last)
			}
			if !round.refused {
				round = setback{cause: fmt.Errorf("%s: %w", n.addresses[n.current], failed.cause), alive: failed.alive, refused: failed.refused}
			}
			last = round.cause
			if failed.busy {
				if turnedAway++; !pauses.wait(ctx) {
					return n.giveUp(ctx, last)
				}
				if turnedAway <= loyalty || len(n.addresses) == 1 {
					continue
				}
			}
			n.hangUp()
			n.current, tried = (n.current+1)%len(n.addresses), tried+1
		}
		if round.refused {
			return n.refusal(last)
		}
		if gone := len(n.addresses) == 1 && !round.alive && time.Since(began) >= n.outage; gone || !sleep(ctx, failoverPause) {
			return n.giveUp(ctx, last)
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

func (n *nameNode) attempt(ctx context.Context, request *ipc.Request, response proto.Message) (*setback, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, n.patience(), errSilent)
	defer cancel()
	reused := n.conn != nil
	if !reused {
		if err := n.dial(ctx); err != nil {
			return judge(err), nil
		}
	}
	err := n.conn.Send(ctx, request, response)
	remote, answered := errors.AsType[*ipc.RemoteError](err)
	broken := n.conn.Err() != nil
	if broken {
		n.hangUp()
	}
	switch {
	case err == nil, answered && !broken && !isPassing(remote):
		return nil, err
	case reused && broken && !judge(err).busy: // a NameNode drops idle connections
		return n.attempt(ctx, request, response)
	default:
		return judge(err), nil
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
		return &setback{cause: err, alive: true, busy: isBusy(remote), refused: !isPassing(remote)}
	}
	return &setback{cause: err, alive: errors.Is(err, errSilent), refused: errors.As(err, new(ipc.RefusalError))}
}

// isPassing reports whether an exception only says "not here" or "not now".
func isPassing(e *ipc.RemoteError) bool {
	return e.Named("StandbyException") || e.Named("ObserverRetryOnActiveException") || isBusy(e)
}

func isBusy(e *ipc.RemoteError) bool {
	return e.Named("RetriableException") || e.Named("NotReplicatedYetException")
}

func (n *nameNode) hangUp() {
	if n.conn != nil {
		n.conn.Close()
		n.conn = nil
	}
}
