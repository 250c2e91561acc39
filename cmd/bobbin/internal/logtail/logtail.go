// Package logtail prints and follows a container's logs.
package logtail

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"bobbin/adapters/control"
	"bobbin/domain"
	"bobbin/domain/inert"
)

const (
	// AllLines is for [Printer.Lines].
	AllLines = -1

	interval = 250 * time.Millisecond
	// mostFollowed bounds the descriptors that a tenant's files can take.
	mostFollowed = 256
)

// Node has the logs.
type Node interface {
	ListLogs(context.Context, control.LogQuery) (control.Logs, error)
	OpenLog(context.Context, control.Log) (*os.File, error)
}

// Printer is used once.
type Printer struct {
	Node      Node
	Container domain.ContainerID
	// Name is that of one log. Without it, all are printed that the container has written itself.
	Name   string
	Follow bool
	// Lines is how many of what each log has at first are printed.
	Lines int
	To    io.Writer
	// Say takes what is no part of a log.
	Say func(text string)

	held    []*heldLog
	found   bool
	heading string
	midLine bool
	said    string
}

// Print returns once all is printed or, if it follows, once the container has ended.
func (p *Printer) Print(ctx context.Context) error {
	defer func() {
		for _, h := range p.held {
			h.file.Close()
		}
	}()
	embedded := false
	for first, ticks := true, time.Tick(interval); ; first = false {
		logs, err := p.Node.ListLogs(ctx, control.LogQuery{Container: p.Container, Uploads: first || !p.found})
		switch {
		case err != nil && first:
			return err
		case err != nil && embedded:
			logs.Ended = true
		case err != nil: // the node may be restarting, and the open files still grow
			p.sayOnce(err.Error() + "; retrying")
		case logs.Why != "" && p.Follow && !logs.Ended:
			p.sayOnce("waiting, since " + logs.Why)
		}
		if err := p.take(ctx, logs.Files); err != nil {
			return err
		}
		p.Lines, embedded = AllLines, logs.Embedded
		if !p.Follow || logs.Ended {
			return p.checkFound(logs)
		}
		select {
		case <-ticks:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (p *Printer) sayOnce(text string) {
	if text != p.said {
		p.said = text
		p.Say(text)
	}
}

func (p *Printer) chooses(log control.Log) bool {
	if p.Name != "" {
		return log.Name == p.Name
	}
	return log.Name != "launch_container.sh" && log.Name != "directory.info"
}

func (p *Printer) take(ctx context.Context, logs []control.Log) (err error) {
	for _, log := range logs {
		switch {
		case !p.chooses(log):
			continue
		case log.Upload != "":
			err = p.printUpload(ctx, log)
		case p.Follow:
			err = p.hold(ctx, log)
		default:
			err = p.printFile(ctx, log)
		}
		if p.found = true; err != nil {
			return err
		}
	}
	return p.catchUp()
}

func (p *Printer) checkFound(logs control.Logs) error {
	var names []string
	for _, log := range logs.Files[:min(len(logs.Files), 20)] {
		names = append(names, inert.Line(log.Name))
	}
	switch {
	case p.found:
		return nil
	case len(names) > 0:
		return fmt.Errorf("%s has no log %q, but has these: %s", p.Container, p.Name, strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), ", "))
	default:
		return fmt.Errorf("%s has no logs, since %s", p.Container, cmp.Or(logs.Why, "they have been deleted, or have not been saved"))
	}
}

func (p *Printer) printFile(ctx context.Context, log control.Log) error {
	h, err := p.open(ctx, log)
	if err != nil {
		return err
	}
	defer h.file.Close()
	return h.copyTo(p.under(log.Name))
}

func (p *Printer) printUpload(ctx context.Context, log control.Log) error {
	if log.Size <= 0 {
		return nil
	}
	pipe, err := p.Node.OpenLog(ctx, log)
	if err != nil {
		return err
	}
	defer pipe.Close()
	content := &io.LimitedReader{R: pipe, N: log.Size}
	if err := copyLastLines(p.under(log.Name), content, p.Lines); err != nil || content.N == 0 {
		return err
	}
	return fmt.Errorf("the last %d bytes of %s could not be read from the aggregated logs", content.N, inert.Line(log.Name))
}

// under returns the writer for a log, which puts its name in front if that may be another than the last.
func (p *Printer) under(name string) io.Writer { return headed{p, name} }

type headed struct {
	*Printer
	name string
}

func (h headed) Write(text []byte) (int, error) {
	if len(text) == 0 {
		return 0, nil
	}
	if h.Name == "" && h.heading != h.name {
		gap := ""
		if h.midLine {
			gap = "\n"
		}
		if _, err := fmt.Fprintf(h.To, "%s==> %s <==\n", gap, inert.Line(h.name)); err != nil {
			return 0, err
		}
	}
	h.heading, h.midLine = h.name, text[len(text)-1] != '\n'
	return h.To.Write(text)
}
