package main

import (
	"bobbin/domain/inert"

	"errors"
	"fmt"
	"io"
	"time"

	"bobbin/adapters/standalone"
	"bobbin/domain"
)

// passThrough shows one container as if it were the command itself.
type passThrough struct {
	cluster *standalone.Cluster
	screen  screen
}

func (passThrough) Observe(time.Time, domain.Event, []domain.Effect) {}

func (p passThrough) console(domain.ContainerID) (stdout, stderr io.Writer) {
	return p.screen.stdout, p.screen.stderr
}

func (p passThrough) conclude() error {
	switch outcome := p.cluster.Outcome(p.cluster.Containers[0].ID); {
	case p.screen.err() != nil:
		return p.screen.err()
	case outcome.Status == 0:
		return nil
	case outcome.Status < 0:
		return errors.New(outcome.Diagnostics)
	case outcome.CommandFailed:
		return exitStatusError(outcome.Status)
	default:
		_, _ = fmt.Fprintln(p.screen.stderr, "bobbin:", inert.Text(outcome.Diagnostics))
		return exitStatusError(outcome.Status)
	}
}
