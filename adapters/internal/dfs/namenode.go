package dfs

import (
	"bobbin/adapters/internal/pause"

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

// nameNode is the connection to whichever NameNode is active. It carries one call at a time.
type nameNode struct {
	route

	current  int
	conn     *ipc.Client          // nil until dialled
	defaults *pb.FsServerDefaults // nil until asked for
}

// call repeats a request until a NameNode answers it. A name service, or a NameNode that is only
// slow or not ready, is tried for the stall time. What the NameNode raised is an [*ipc.RemoteError].
func (n *nameNode) call(ctx context.Context, request *ipc.Request, response proto.Message) error {
	ctx, cancel := context.WithTimeoutCause(ctx, n.stall, fmt.Errorf("no progress for %v", n.stall))
	defer cancel()
	c := &pendingCall{nameNode: n, request: request, response: response, pauses: backoff{next: failoverPause, most: min(longestPause, n.stall/8)}}
	for began := time.Now(); ; {
		failed, err := c.askAll(ctx)
		switch {
		case failed == nil:
			return err
		case ctx.Err() != nil:
			return n.giveUp(ctx, c.lastFailure)
		case failed.kind == refused:
			return n.refusal(failed.cause)
		case failed.kind == absent && len(n.addresses) == 1 && time.Since(began) >= n.outage:
			return n.giveUp(ctx, failed.cause)
		case !c.pauseAfter(ctx, failed):
			return n.giveUp(ctx, failed.cause)
		}
	}
}

// pendingCall is a request that has no answer yet.
type pendingCall struct {
	*nameNode
	request  *ipc.Request
	response proto.Message

	pauses      backoff // for NameNodes that have too much to do
	turnedAway  int
	lastFailure error
}

// askAll goes round the NameNodes once. Unless one answers, it returns the gravest of their setbacks.
func (c *pendingCall) askAll(ctx context.Context) (gravest *setback, _ error) {
	for range c.addresses {
		failed, err := c.askCurrent(ctx)
		if failed == nil || ctx.Err() != nil {
			return failed, err
		}
		if gravest == nil || failed.kind >= gravest.kind {
			gravest = failed
		}
		c.hangUp()
		c.current = (c.current + 1) % len(c.addresses)
	}
	return gravest, nil
}

// askCurrent stays with a busy NameNode for a while, or for good if there is no other.
func (c *pendingCall) askCurrent(ctx context.Context) (*setback, error) {
	for {
		failed, err := c.attempt(ctx, c.request, c.response)
		if failed == nil || ctx.Err() != nil {
			return failed, err
		}
		failed.cause = fmt.Errorf("%s: %w", c.addresses[c.current], failed.cause)
		c.lastFailure = failed.cause
		if failed.kind != busy {
			return failed, nil
		}
		c.turnedAway++
		if c.turnedAway > loyalty && len(c.addresses) > 1 || !c.pauses.wait(ctx) {
			return failed, nil
		}
	}
}

// pauseAfter is short during a fail-over, and grows while calls only add to a NameNode's load.
func (c *pendingCall) pauseAfter(ctx context.Context, round *setback) bool {
	if round.isLoad() {
		return c.pauses.wait(ctx)
	}
	return pause.For(ctx, failoverPause)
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
	case err == nil, answered && !broken && kindOf(remote) == refused:
		return nil, err
	case reused && broken && !judge(err).isLoad(): // a NameNode drops idle connections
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
		if n.conn, err = ipc.Dial(ctx, address, options); err == nil || judge(err).kind != refused {
			break
		}
	}
	return err
}

func (n *nameNode) hangUp() {
	if n.conn != nil {
		n.conn.Close()
		n.conn = nil
	}
}
