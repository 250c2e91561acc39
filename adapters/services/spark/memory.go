package spark

import (
	"errors"

	"golang.org/x/sync/semaphore"
)

const (
	// ownMemory is enough for an ordinary client, which then depends on no other.
	ownMemory = 32 << 10
	// mostMemory bounds what all connections hold beyond that, and mostForOne what one does.
	mostMemory = 256 << 20
	mostForOne = 64 << 20
)

var errNoMemory = errors.New("its requests and open streams take more memory than is left for them")

// allowance counts the bytes that a connection holds.
type allowance struct {
	shared *semaphore.Weighted
	held   int
}

func borrowed(held int) int64 { return int64(max(held-ownMemory, 0)) }

func (a *allowance) take(size int) error {
	more := borrowed(a.held+size) - borrowed(a.held)
	if a.held+size > mostForOne || more > 0 && !a.shared.TryAcquire(more) {
		return errNoMemory
	}
	a.held += size
	return nil
}

func (a *allowance) give(size int) {
	if less := borrowed(a.held) - borrowed(a.held-size); less > 0 {
		a.shared.Release(less)
	}
	a.held -= size
}
