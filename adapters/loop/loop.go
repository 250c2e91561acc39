// Package loop runs a driver in real time: one goroutine for the core, and a
// bounded number for each kind of work.
package loop

import (
	"cmp"
	"context"

	"github.com/benbjohnson/clock"

	"bobbin/domain"
	"bobbin/ports/driver"
)

// Options are a loop's.
type Options struct {
	Config domain.Config
	Ports  driver.Ports
	// clock is the real one if nil.
	clock clock.Clock
}

// Loop is a node, and its [ports.Node].
type Loop struct {
	options Options
	driver  *driver.Driver // used only on the loop's goroutine
	inbox   chan func()

	// alive ends when the node halts, and takes all jobs with it.
	alive context.Context
	halt  context.CancelFunc
	err   error // set before alive ends
}

const inboxSize = 256

// New returns a node that does nothing until [Loop.Begin].
func New(options Options) *Loop {
	options.clock = cmp.Or(options.clock, clock.New())
	l := &Loop{options: options, inbox: make(chan func(), inboxSize)}
	l.alive, l.halt = context.WithCancel(context.Background())
	return l
}

// Begin starts the node, and returns at once.
func (l *Loop) Begin() { go l.run() }

func (l *Loop) run() {
	l.driver = driver.Start(l.options.Config, l.options.Ports, scheduler{l}, func(err error) {
		if l.alive.Err() == nil {
			l.err = err
			l.halt()
		}
	})
	l.serve()
}

func (l *Loop) serve() {
	for l.alive.Err() == nil {
		select {
		case then := <-l.inbox:
			then()
		case <-l.alive.Done():
		}
	}
}

// post runs a function on the loop's goroutine, unless the node has halted.
func (l *Loop) post(then func()) {
	select {
	case l.inbox <- then:
	case <-l.alive.Done():
	}
}

// RequestStop begins a clean stop, and returns at once.
func (l *Loop) RequestStop() { l.post(func() { l.driver.RequestStop() }) }

// Halted is closed once the node has stopped, for whatever reason. Jobs that still run are cancelled then.
func (l *Loop) Halted() <-chan struct{} { return l.alive.Done() }

// Wait returns, once the node has stopped, why it did. That is nil after a clean stop.
func (l *Loop) Wait() error {
	<-l.Halted()
	return l.err
}

// call makes a call on the loop's goroutine, and waits for its answer.
func (l *Loop) call(ctx context.Context, ask func(reply func(domain.Reply))) (domain.Reply, error) {
	answer := make(chan domain.Reply, 1)
	select {
	case l.inbox <- func() { ask(func(reply domain.Reply) { answer <- reply }) }:
	case <-l.alive.Done():
	case <-ctx.Done():
	}
	select {
	case reply := <-answer:
		return unpack(reply)
	case <-l.alive.Done():
		if len(answer) > 0 { // one of the node's last acts
			return unpack(<-answer)
		}
		return domain.Reply{}, &domain.RefusalError{Reason: domain.RefusedNotReady, Message: "The node has stopped"}
	case <-ctx.Done():
		return domain.Reply{}, ctx.Err()
	}
}

func unpack(reply domain.Reply) (domain.Reply, error) {
	if reply.Refusal != nil {
		return domain.Reply{}, reply.Refusal
	}
	return reply, nil
}

// look asks the driver on the loop's goroutine. It does not wait for the store, so it answers when that is stuck.
func look[T any](ctx context.Context, l *Loop, ask func(*driver.Driver) (T, error)) (T, error) {
	var found T
	var refusal error
	if _, err := l.call(ctx, func(reply func(domain.Reply)) {
		found, refusal = ask(l.driver)
		reply(domain.Reply{})
	}); err != nil {
		return *new(T), err
	}
	return found, refusal
}

// Inspect describes what the node holds. Some of it may not be durable yet.
func (l *Loop) Inspect(ctx context.Context) (domain.Inventory, error) {
	return look(ctx, l, func(d *driver.Driver) (domain.Inventory, error) { return d.Inspect(), nil })
}
