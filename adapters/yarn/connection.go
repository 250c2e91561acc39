package yarn

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/benbjohnson/clock"
	"google.golang.org/protobuf/proto"

	"bobbin/adapters/internal/ipc"
	"bobbin/adapters/kerberos"
)

const (
	callTimeout = 30 * time.Second
	// standbyException may come from a ResourceManager that is just giving up the active role.
	standbyException = "org.apache.hadoop.ipc.StandbyException"
)

var (
	resourceTracker = ipc.Protocol{Name: "org.apache.hadoop.yarn.server.api.ResourceTrackerPB", Version: 1}

	errNoAnswer = fmt.Errorf("no answer within %v", callTimeout)
)

// line is the connection to whichever ResourceManager is active. It carries one call at a time.
type line struct {
	addresses []string
	dialer    kerberos.Dialer
	clock     clock.Clock

	open context.Context
	shut context.CancelFunc

	mu      sync.Mutex
	current int
	client  *ipc.Client // nil until dialled
}

func newLine(addresses []string, dialer kerberos.Dialer, clock clock.Clock) *line {
	l := &line{addresses: slices.Clone(addresses), dialer: dialer, clock: clock}
	l.open, l.shut = context.WithCancel(context.Background())
	return l
}

// call makes one attempt, and after a network error turns to the next address.
func (l *line) call(ctx context.Context, method string, request, response proto.Message) error {
	if len(l.addresses) == 0 {
		return errors.New("no ResourceManager address is configured")
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	address := l.addresses[l.current]
	err := l.attempt(ctx, address, method, request, response)
	if err == nil {
		return nil
	}
	exception, answered := errors.AsType[*ipc.RemoteError](err)
	if superseded, ok := errors.AsType[supersededError](err); ok {
		l.hangUp()
		l.current = superseded.successor
	} else if !answered || exception.Class == standbyException {
		l.hangUp()
		if ctx.Err() == nil {
			l.current = (l.current + 1) % len(l.addresses)
		}
	}
	return callError(method, address, err)
}

func (l *line) attempt(ctx context.Context, address, method string, request, response proto.Message) error {
	if l.open.Err() != nil {
		return net.ErrClosed
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer l.clock.AfterFunc(callTimeout, func() { cancel(errNoAnswer) }).Stop()
	defer context.AfterFunc(l.open, func() { cancel(net.ErrClosed) })()
	if silent := l.current; len(l.addresses) > 1 {
		defer l.clock.AfterFunc(failoverInterval, func() { go l.watchForFailover(ctx, silent, cancel) }).Stop()
	}

	if l.client == nil || l.client.Err() != nil {
		l.hangUp()
		var err error
		if l.client, err = l.dialer.Dial(ctx, address); err != nil {
			return err
		}
	}
	return l.client.Call(ctx, method, request, response)
}

// blame returns the error for an answer, just received, that cannot be used.
func (l *line) blame(method string, err error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return callError(method, l.addresses[l.current], err)
}

func callError(method, address string, err error) error {
	return fmt.Errorf("%s at ResourceManager %s: %w", method, address, err)
}

func (l *line) hangUp() {
	if l.client != nil {
		l.client.Close()
		l.client = nil
	}
}

func (l *line) close() {
	l.shut()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.hangUp()
}
