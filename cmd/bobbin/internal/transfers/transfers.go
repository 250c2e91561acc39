// Package transfers shows how far an embedded node's long downloads have got.
package transfers

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/benbjohnson/clock"
	"github.com/dustin/go-humanize"

	"bobbin/domain"
)

// Board is a [ports.Observer]. It learns of downloads from the core, and of their bytes from the workers.
type Board struct {
	clock clock.Clock
	// A download is long after patience. Then the line is shown at each interval.
	patience, interval time.Duration
	redrawn            bool
	show               func(line string)

	mutex     sync.Mutex
	downloads map[domain.ResourceID]*download

	pipe    [2]*os.File
	closed  chan struct{}
	running sync.WaitGroup
}

type download struct {
	name        string
	began       time.Time
	done, total int64
}

// Redrawn returns a board whose line replaces the one before, and is empty while there is nothing to show.
func Redrawn(show func(line string)) *Board {
	return &Board{clock: clock.New(), patience: time.Second, interval: 100 * time.Millisecond, redrawn: true, show: show}
}

// Logged returns a board whose lines stay, and so are few.
func Logged(show func(line string)) *Board {
	return &Board{clock: clock.New(), patience: 2 * time.Second, interval: 5 * time.Second, show: show}
}

// Open starts the board, and returns the pipe for the workers.
func (b *Board) Open() (_ *os.File, err error) {
	if b.pipe[0], b.pipe[1], err = os.Pipe(); err != nil {
		return nil, err
	}
	b.downloads, b.closed = map[domain.ResourceID]*download{}, make(chan struct{})
	ticker := b.clock.Ticker(b.interval)
	b.running.Go(b.listen)
	b.running.Go(func() { b.draw(ticker) })
	return b.pipe[1], nil
}

// Close takes the line away.
func (b *Board) Close() {
	close(b.closed)
	b.pipe[0].Close()
	b.pipe[1].Close()
	b.running.Wait()
}

// Observe implements [ports.Observer].
func (b *Board) Observe(now time.Time, event domain.Event, effects []domain.Effect) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if done, ok := event.(domain.Done); ok && done.Op == domain.OpFetch {
		id, _ := done.Subject.Resource()
		delete(b.downloads, id)
	}
	for _, effect := range effects {
		if fetch, ok := effect.(domain.Fetch); ok {
			b.downloads[fetch.Entry.ID] = &download{name: nameOf(&fetch), began: now, total: -1}
		}
	}
}

// nameOf calls a part of an image after that image, and by as much of its digest as Docker shows.
func nameOf(fetch *domain.Fetch) string {
	if !fetch.Source.Type.IsPart() {
		return fetch.Source.Name()
	}
	return fmt.Sprintf("%s, %s %.12s", fetch.Pull.Image.Manifest.Name(), strings.ToLower(string(fetch.Source.Type)), strings.TrimPrefix(fetch.Source.Name(), "sha256:"))
}

// listen takes only numbers from the workers, which run as tenants.
func (b *Board) listen() {
	for lines := bufio.NewScanner(b.pipe[0]); lines.Scan(); {
		var id domain.ResourceID
		var done, total int64
		if _, err := fmt.Sscan(lines.Text(), &id, &done, &total); err != nil || done < 0 {
			continue
		}
		b.mutex.Lock()
		if d := b.downloads[id]; d != nil {
			d.done, d.total = done, total
		}
		b.mutex.Unlock()
	}
	_, _ = io.Copy(io.Discard, b.pipe[0]) // after an endless line
}

func (b *Board) draw(ticker *clock.Ticker) {
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			if line := b.line(b.clock.Now()); line != "" || b.redrawn {
				b.show(line)
			}
		case <-b.closed:
			if b.redrawn {
				b.show("")
			}
			return
		}
	}
}

// line tells of the oldest download, and counts the rest.
func (b *Board) line(now time.Time) string {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if len(b.downloads) == 0 {
		return ""
	}
	d := b.downloads[slices.Min(slices.Collect(maps.Keys(b.downloads)))]
	if now.Sub(d.began) < b.patience {
		return ""
	}
	line := "bobbin: " + d.describe(now.Sub(d.began), b.redrawn)
	if others := len(b.downloads) - 1; others > 0 {
		line += fmt.Sprintf(" (and %d more)", others)
	}
	return line
}

func (d *download) describe(took time.Duration, withBar bool) string {
	const barWidth = 12
	size := func(bytes int64) string { return humanize.IBytes(uint64(bytes)) }
	rate := float64(d.done) / took.Seconds()
	switch {
	case d.done == 0:
		return fmt.Sprintf("waiting for %q, %s so far", d.name, took.Round(time.Second))
	case d.total < 0:
		return fmt.Sprintf("fetching %q: %s, %s/s", d.name, size(d.done), size(int64(rate)))
	case d.done >= d.total:
		return fmt.Sprintf("putting %q in place, %s", d.name, size(d.done))
	}
	share, bar := float64(d.done)/float64(d.total), ""
	if filled := int(share * barWidth); withBar {
		bar = "[" + strings.Repeat("#", filled) + strings.Repeat("-", barWidth-filled) + "] "
	}
	left := time.Duration(min(float64(d.total-d.done)/rate, 1e6)) * time.Second
	return fmt.Sprintf("fetching %q: %s%d%% of %s, %s/s, %s left", d.name, bar, int(share*100), size(d.total), size(int64(rate)), left)
}
