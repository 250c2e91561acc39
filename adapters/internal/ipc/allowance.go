package ipc

import (
	"context"

	"golang.org/x/sync/semaphore"
)

const (
	// mostPerCaller is above the 500 threads from which MapReduce's master launches.
	mostPerCaller = 512
	// maxCalls bounds a caller's calls in flight. Together they may also hold no more than [maxRequest] bytes.
	maxCalls = 64
)

// allowance is what all connections of one caller share, so that more of them bring it no more memory.
type allowance struct {
	connections int // under the limiter's lock
	// room is for calls in flight. turn is for receiving a frame that is longer than a stranger's may be.
	room, turn *semaphore.Weighted
}

func newAllowance() *allowance {
	return &allowance{room: semaphore.NewWeighted(maxRequest), turn: semaphore.NewWeighted(1)}
}

// turnTaker is one connection's hold on its caller's turn.
type turnTaker struct {
	turn *semaphore.Weighted
	held bool
}

func (t *turnTaker) take(ctx context.Context) (err error) {
	if !t.held {
		err = t.turn.Acquire(ctx, 1)
		t.held = err == nil
	}
	return err
}

func (t *turnTaker) pass() {
	if t.held {
		t.turn.Release(1)
		t.held = false
	}
}
