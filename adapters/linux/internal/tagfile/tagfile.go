// Package tagfile follows the file that maps submitters to network tags.
//
// It polls by name. That sees a rename, a swapped link anywhere on the
// path and a change from another NFS client, all of which inotify can miss.
package tagfile

import (
	"context"
	"crypto/sha256"
	"fmt"
	"sync"
	"time"

	"github.com/benbjohnson/clock"

	"bobbin/domain"
	"bobbin/domain/tags"
)

const pollInterval = 500 * time.Millisecond

// Options are what a [Follower] needs.
type Options struct {
	File string
	// Prepare makes a tag usable. No mapping is handed out before all of its tags are.
	Prepare func(tags.Tag) error
	Warn    func(string)
	Clock   clock.Clock
}

// Follower has the last good mapping.
type Follower struct {
	options Options
	reloads chan struct{}

	mutex    sync.Mutex
	current  domain.TagFile
	readings int
	digest   [sha256.Size]byte
	stamp    stamp
	// settled means that the file was read a whole interval after it got its stamp, so no write can hide in the same tick.
	settled bool
}

// Open reads the file, which must be good.
func Open(options Options) (*Follower, error) {
	f := &Follower{options: options, reloads: make(chan struct{}, 1), stamp: stampOf(options.File)}
	r := read(options.File)
	if err := f.adopt(r); err != nil {
		return nil, err
	}
	f.publish(r, nil)
	return f, nil
}

// Reload has the file read at once, and given a new version even if it is the same.
func (f *Follower) Reload() {
	select {
	case f.reloads <- struct{}{}:
	default:
	}
}

// Await returns a reading with another version than the known one. The file is watched only meanwhile.
func (f *Follower) Await(ctx context.Context, known string) (domain.TagFile, error) {
	ticker := f.options.Clock.Ticker(pollInterval)
	defer ticker.Stop()
	for {
		if current := f.latest(); current.Version != known {
			return current, nil
		}
		select {
		case <-ctx.Done():
			return domain.TagFile{}, ctx.Err()
		case <-f.reloads:
			f.reread()
		case <-ticker.C:
			f.poll()
		}
	}
}

func (f *Follower) latest() domain.TagFile {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	return f.current
}

func (f *Follower) reread() {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	r := read(f.options.File)
	f.settled = false
	f.publish(r, f.adopt(r))
}

func (f *Follower) poll() {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	now := stampOf(f.options.File)
	quiet := now == f.stamp
	if quiet && f.settled {
		return
	}
	r := read(f.options.File)
	f.stamp, f.settled = now, quiet && r.err == nil
	if r.digest() == f.digest {
		return
	}
	// A file that has only just changed may be half written, so its faults wait for the next look.
	if problem := f.adopt(r); problem == nil || quiet {
		f.publish(r, problem)
	}
}

// adopt makes a reading's mapping the current one, if it is good.
func (f *Follower) adopt(r reading) error {
	mapping, warnings, err := r.parse()
	if err != nil {
		return err
	}
	for _, tag := range mapping.Tags() {
		if err := f.options.Prepare(tag); err != nil {
			return err
		}
	}
	for _, warning := range warnings {
		f.options.Warn(warning)
	}
	f.current.Mapping = mapping
	return nil
}

func (f *Follower) publish(r reading, problem error) {
	f.readings++
	f.digest = r.digest()
	f.current.Version, f.current.Problem = fmt.Sprintf("%d-%x", f.readings, f.digest[:6]), ""
	if problem != nil {
		f.current.Problem = problem.Error()
	}
}
