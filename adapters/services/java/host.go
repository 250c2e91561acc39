// Package java runs the auxiliary services that are not built in, in a JVM on the worker's own Hadoop.
// It tells them of containers and applications, and replaces a JVM that dies or hangs.
package java

import (
	"context"
	"log/slog"
	"os"
	"sync"
	"time"

	"bobbin/domain"
	"bobbin/domain/notice"
	"bobbin/ports"
)

// Options travel to the node's process.
type Options struct {
	Services []string
	// Publish has the node's containers recorded in the timeline service.
	Publish bool
	// Patience is how long the JVM may take over its start, or over one notice.
	Patience time.Duration
}

// Warden starts JVMs.
type Warden interface {
	// StartJVM ends the last one, and returns a socket to the next.
	StartJVM(ctx context.Context) (*os.File, error)
	KeepMetadata(ctx context.Context, metadata map[string][]byte) error
}

// Launches has the secrets that notices lack.
type Launches interface {
	ServiceData(ctx context.Context, app domain.AppID, launch domain.LaunchHandle) (map[string][]byte, error)
}

// Node is what a host works with.
type Node struct {
	Host          string
	Port, WebPort int

	Warden     Warden
	Launches   Launches
	Collectors ports.Collectors
	Log        *slog.Logger
}

const (
	// The pause before a new JVM doubles from the first to the last, until one has lasted for steady.
	firstPause, lastPause, steady = time.Second, time.Minute, time.Minute
	lastNotices                   = time.Second
	// startDelay is the longest that the node's first launches wait for the services' metadata.
	startDelay = 20 * time.Second
)

// Host is a [ports.Observer].
type Host struct {
	options Options
	wake    chan struct{}
	// tried is closed once the first JVM has started, has failed to, or is late.
	tried     chan struct{}
	markTried func()

	mutex    sync.Mutex
	notices  notice.Queue
	meter    meter
	metadata map[string][]byte
}

// New returns a host that does nothing until it is run.
func New(options Options) *Host {
	h := &Host{options: options, wake: make(chan struct{}, 1), tried: make(chan struct{})}
	h.markTried = sync.OnceFunc(func() { close(h.tried) })
	return h
}

// Observe implements [ports.Observer].
func (h *Host) Observe(now time.Time, event domain.Event, effects []domain.Effect) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if done, is := event.(domain.Done); is && done.Op == domain.OpMeasure && h.options.Publish {
		h.meter.take(now, domain.Measure{}.ResultOf(done))
	}
	if h.notices.Observe(now, event, effects) {
		h.nudge()
	}
}

func (h *Host) nudge() {
	select {
	case h.wake <- struct{}{}:
	default:
	}
}

// Metadata returns what the services last said of themselves. It must not be changed.
func (h *Host) Metadata(ctx context.Context) map[string][]byte {
	select {
	case <-h.tried:
	case <-ctx.Done():
	}
	h.mutex.Lock()
	defer h.mutex.Unlock()
	return h.metadata
}

// Run returns when ctx ends, and a JVM that is up has had a moment to take the last notices. It then stops by itself.
func (h *Host) Run(ctx context.Context, node Node) {
	defer time.AfterFunc(startDelay, h.markTried).Stop()
	for pause := firstPause; ; pause = min(2*pause, lastPause) {
		began := time.Now()
		err := h.runOne(ctx, node)
		h.markTried()
		if ctx.Err() != nil {
			return
		}
		if time.Since(began) > steady {
			pause = firstPause
		}
		node.Log.Error("the Java services are down, and containers go on; restarting them", "services", h.options.Services, "cause", err, "in", pause)
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return
		}
	}
}

func (h *Host) withNotices(f func(*notice.Queue)) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	f(&h.notices)
}
