package spark

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"bobbin/adapters/services/spark/internal/blocks"
	"bobbin/adapters/services/spark/internal/wire"
)

const (
	mostDiagnoses = 4
	// diagnosisTime is half of what Spark waits for one.
	diagnosisTime = time.Minute
	// merger stands for an executor, in a request for the directories of push-based shuffle.
	merger = "shuffle-push-merger"
)

// call returns the answer to a message.
func (c *session) call(body []byte) ([]byte, error) {
	m, err := wire.ParseMessage(body)
	if errors.Is(err, wire.ErrMalformed) {
		return nil, fmt.Errorf("a message is malformed: %w", err)
	} else if err != nil {
		return nil, err
	}
	app, err := c.admit(m.App)
	if errors.Is(err, errNoApplication) {
		return c.callUnknown(m)
	} else if err != nil {
		return nil, err
	}
	switch r := m.Request.(type) {
	case wire.Register:
		return nil, c.register(app, m.Executor, r)
	case wire.Locate:
		return c.locate(app, r.Executors)
	case wire.FetchMerged:
		return c.openStream(&stream{chunks: r.Chunks, failure: wire.ErrNoMerging})
	}
	executor, err := c.executors.find(c.ctx, app, m.Executor)
	if fetch, is := m.Request.(wire.Fetch); is {
		return c.openStream(&stream{chunks: len(fetch.Blocks), blocks: fetch.Blocks, executor: executor, failure: err})
	} else if err != nil {
		return nil, err
	}
	if removal, is := m.Request.(wire.Remove); is {
		return c.remove(executor, removal.Names)
	}
	return c.diagnose(executor, m.Request.(wire.Diagnose))
}

// callUnknown answers for an application that is not here, as Spark does for one without executors.
func (c *session) callUnknown(m wire.Message) ([]byte, error) {
	switch r := m.Request.(type) {
	case wire.Register:
		return nil, wire.IllegalArgument.Errorf("No container of %.100s has asked this node for the service %s. Is that the job's spark.shuffle.service.name?", m.App, c.node.Name)
	case wire.Fetch:
		return c.openStream(&stream{chunks: len(r.Blocks), failure: notRegistered(m.App, m.Executor)})
	case wire.Locate:
		if len(r.Executors) > 0 {
			m.Executor = r.Executors[0]
		}
	}
	return nil, notRegistered(m.App, m.Executor)
}

func (c *session) locate(app application, executors []string) ([]byte, error) {
	executors = slices.Compact(slices.Sorted(slices.Values(executors)))
	var dirs [][]string
	var size int
	for _, id := range executors {
		if id == merger {
			return nil, wire.ErrNoMerging
		}
		executor, err := c.executors.find(c.ctx, app, id)
		if err != nil {
			return nil, err
		}
		if size += executor.Size(); size > largestFrame {
			return nil, wire.IllegalArgument.Errorf("The directories of %d executors are too many for one answer", len(executors))
		}
		dirs = append(dirs, executor.Paths())
	}
	return wire.LocalDirs(executors, dirs), nil
}

// remove goes on past a file that cannot be removed, as Spark does. The application's end takes that.
func (c *session) remove(executor *blocks.Executor, names []string) ([]byte, error) {
	var count int
	for _, name := range names {
		removed, err := c.blocks.Remove(c.ctx, executor, name)
		if c.ctx.Err() != nil {
			return nil, c.ctx.Err()
		}
		if err != nil {
			c.complain(err)
		} else if removed {
			count++
		}
	}
	return wire.BlocksRemoved(count), nil
}

func (c *session) diagnose(executor *blocks.Executor, d wire.Diagnose) ([]byte, error) {
	ctx, cancel := context.WithTimeout(c.ctx, diagnosisTime)
	defer cancel()
	select {
	case c.diagnoses <- struct{}{}:
		defer func() { <-c.diagnoses }()
	case <-ctx.Done():
		return wire.UnknownIssue.Answer(), nil
	}
	cause, err := c.blocks.Diagnose(ctx, executor, d)
	return cause.Answer(), err
}
