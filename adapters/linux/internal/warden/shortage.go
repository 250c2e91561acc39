package warden

import (
	"context"
	"errors"
	"slices"
	"time"

	"bobbin/adapters/internal/pause"
	"bobbin/domain"

	"golang.org/x/sys/unix"
)

var errOutOfService = errors.New("has failed, and is out of service")

func isAny(err error, kinds ...error) bool {
	return slices.ContainsFunc(kinds, func(kind error) bool { return errors.Is(err, kind) })
}

// isStarved reports whether a call failed for want of descriptors, memory or processes.
func isStarved(err error) bool { return isAny(err, unix.EMFILE, unix.ENFILE, unix.ENOMEM, unix.EAGAIN) }

func isFull(err error) bool { return isAny(err, unix.ENOSPC, unix.EDQUOT) }

// blameHost marks a launch's or a download's failure that is no fault of its job's.
func blameHost(err error) error {
	if isStarved(err) || isDiskFault(err) || errors.Is(err, errOutOfService) {
		return domain.Shortage.Mark(err)
	}
	return err
}

// outwaitShortage repeats a claim while the node lacks something. Failing at once would quarantine one uid after another, since each would fail alike.
func outwaitShortage(ctx context.Context, claim func() error) error {
	const patience, interval = 30 * time.Second, 250 * time.Millisecond
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	err := claim()
	for (isFull(err) || isStarved(err)) && pause.For(ctx, interval) {
		err = claim()
	}
	return err
}
