package linux

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"
	"testing"
	"time"

	"bobbin/adapters/linux/internal/proc"
	"bobbin/adapters/linux/internal/wire"
	"bobbin/domain"
	"bobbin/ports"
	"bobbin/ports/porttest"
)

// footprint is what a warden could leak.
type footprint struct{ descriptors, goroutines, children int }

func measure(t *testing.T) footprint {
	descriptors, err := os.ReadDir("/proc/self/fd")
	must(t, err)
	parent := fmt.Appendf(nil, "\nPPid:\t%d\n", os.Getpid())
	children, err := proc.Find(func(pid int) bool { return bytes.Contains(proc.Read(pid, "status"), parent) })
	must(t, err)
	return footprint{descriptors: len(descriptors), goroutines: runtime.NumGoroutine(), children: len(children)}
}

func (f footprint) returns(t *testing.T) {
	t.Helper()
	var now footprint
	defer func() { t.Logf("from %+v to %+v", f, now) }()
	await(t, "descriptors, goroutines and children to go", func() bool {
		now = measure(t)
		return now.descriptors <= f.descriptors && now.goroutines <= f.goroutines && now.children <= f.children
	})
}

// The test is not parallel, since it counts what the whole process has.
func TestNothingLeaks(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // finalizers would close what was forgotten
	r := newRig(t)
	r.write("data", "", 0o644)
	signal.Notify(make(chan os.Signal, 1), syscall.SIGWINCH) // Go starts one goroutine for all signals, and keeps it
	before := measure(t)
	r.open()
	for range 3 {
		if r.alice.UID != 0 {
			must(t, r.claim(r.alice))
		}
		public := r.link("public", r.download(1, domain.Public, r.alice, r.path("data")))
		r.run(r.alice, "sleep infinity &", public, r.link("own", r.download(2, domain.Application, r.alice, r.path("data"))))
		refused(t, r.tryFetch(r.download(3, domain.Private, r.alice, r.path("missing"))), "no such file")
		refused(t, porttest.Launch(t.Context(), r, r.request(r.alice), &ports.LaunchContext{Credentials: []byte("junk")}), "token storage")
		must(t, porttest.Launch(t.Context(), r, r.request(r.alice), bash("true"))) // never awaited
		if r.alice.UID != 0 {
			must(t, r.scrub(r.alice))
		}
	}
	cgroup, _ := os.ReadFile(r.path("state/warden/cgroup")) // there is none without root
	r.Close()
	before.returns(t)
	equal(t, "the cgroup is left", exists(string(cgroup)), false)
	equal(t, "the claim is left", exists(fmt.Sprint("/run/bobbin/", r.alice.UID)), false)
}

// awaiter is a host whose call lasts until it is cancelled, and then until it is let go.
type awaiter struct {
	entered, cancelled, letGo chan struct{}
}

func newAwaiter() awaiter {
	return awaiter{entered: make(chan struct{}), cancelled: make(chan struct{}), letGo: make(chan struct{})}
}

func (a awaiter) send(ctx context.Context, _ request) (any, error) {
	close(a.entered)
	<-ctx.Done()
	close(a.cancelled)
	<-a.letGo
	return domain.Exit{}, ctx.Err()
}

func TestNoCallOutlivesTheWarden(t *testing.T) {
	t.Parallel()
	g, host, released := newGate(), newAwaiter(), make(chan struct{})
	guarded := g.guard(Host{host.send})
	go func() { _, _ = porttest.Ask(t.Context(), guarded, domain.Await{}) }()
	<-host.entered
	g.shut(time.Millisecond, func() { close(released) })
	<-host.cancelled
	select {
	case <-released:
		t.Fatal("the descriptors were closed under a call")
	default:
	}
	if _, err := guarded.Survey(t.Context()); !errors.Is(err, errClosed) {
		t.Errorf("a later call: %v", err)
	}
	close(host.letGo)
	<-released
}

func TestACallToALostWardenHasNoAnswer(t *testing.T) {
	t.Parallel()
	near, far, err := wire.Pair()
	must(t, err)
	client, err := wire.Dial[request, response](far)
	must(t, err)
	must(t, near.Close())
	<-client.Lost()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if err := porttest.Tell(ctx, remote(client), domain.Scrub{}); ctx.Err() == nil || !errors.Is(err, wire.ErrLost) {
		t.Errorf("the call returned %v, with its context at %v", err, ctx.Err())
	}
}
