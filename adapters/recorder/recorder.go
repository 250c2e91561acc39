// Package recorder keeps a bounded recording of a node's events in files.
package recorder

import (
	"bufio"
	"errors"
	"io/fs"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"bobbin/domain"
	"bobbin/domain/core"
	"bobbin/ports/recording"
)

// files are named from the newest to the oldest. Each start of the node begins
// a new one, so the run that crashed is still there after a restart or two.
var files = []string{"recording.jsonl", "recording.1.jsonl", "recording.2.jsonl", "recording.3.jsonl"}

// unnamed is a new file until it has its snapshot, so that a kill leaves no recording without one.
const unnamed = "recording.new"

const (
	backlog = 4096
	// pause is how long recording rests after a failure, so that a full disk costs the node no snapshot per step.
	pause = 10 * time.Second
)

// Recorder is a [ports.Observer] and a [ports.Checkpointer], and must be given to the driver as both.
// It never makes the node wait: if it falls behind or fails, it skips ahead to a new snapshot.
type Recorder struct {
	dir       *os.Root
	fileLimit int64
	failed    func(error)

	mutex  sync.Mutex
	closed bool
	steps  chan *step // by pointer, since the backlog is mostly empty
	done   chan struct{}
	// wanted means that the file is full, or has a gap.
	wanted atomic.Bool
	// inStep means that nothing has been dropped since the last snapshot.
	inStep bool
	// lastSeen is the time of the last step, and restUntil when to try again after a failure, both as Unix seconds.
	lastSeen  int64
	restUntil atomic.Int64

	file    *os.File // nil after a failure, until the next snapshot
	out     *bufio.Writer
	written int64
}

type step struct {
	recording.Entry
	effects []domain.Effect
}

// New starts a recorder whose files in dir hold about limit bytes of events in all. It tells failed of each failure.
func New(dir *os.Root, limit int64, failed func(error)) *Recorder {
	r := &Recorder{dir: dir, fileLimit: limit / int64(len(files)), failed: failed, steps: make(chan *step, backlog), done: make(chan struct{})}
	r.wanted.Store(true)
	go r.run()
	return r
}

// WantsCheckpoint implements [ports.Checkpointer].
func (r *Recorder) WantsCheckpoint() bool {
	return r.wanted.Load() && len(r.steps) < backlog/2 && r.lastSeen >= r.restUntil.Load()
}

// Checkpoint implements [ports.Checkpointer].
func (r *Recorder) Checkpoint(now time.Time, snapshot *core.Snapshot) {
	r.wanted.Store(false)
	r.inStep = true
	r.offer(&step{Entry: recording.Entry{At: now, Snapshot: snapshot}})
}

// Observe implements [ports.Observer].
func (r *Recorder) Observe(now time.Time, event domain.Event, effects []domain.Effect) {
	r.lastSeen = now.Unix()
	if r.inStep {
		r.offer(&step{Entry: recording.Entry{At: now, Event: event}, effects: slices.Clone(effects)})
	}
}

func (r *Recorder) offer(s *step) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.closed {
		return
	}
	select {
	case r.steps <- s:
	default:
		r.inStep = false
		r.wanted.Store(true)
	}
}

// Close writes what is waiting.
func (r *Recorder) Close() {
	r.mutex.Lock()
	r.closed = true
	close(r.steps)
	r.mutex.Unlock()
	<-r.done
}

func (r *Recorder) run() {
	defer close(r.done)
	defer r.closeFile()
	for s := range r.steps {
		if err := r.write(s); err != nil {
			r.closeFile()
			r.restUntil.Store(s.At.Add(pause).Unix())
			r.wanted.Store(true)
			r.failed(err)
		}
	}
}

func (r *Recorder) write(s *step) error {
	if s.Snapshot != nil {
		if err := r.beginFile(); err != nil {
			return err
		}
	}
	if r.file == nil {
		return nil
	}
	s.Effects = recording.Describe(s.effects)
	line, err := recording.Append(r.out.AvailableBuffer(), s.Entry)
	if err == nil {
		_, err = r.out.Write(line)
	}
	if s.Snapshot == nil { // or a snapshot over the limit would be followed by nothing but more
		before := r.written
		r.written += int64(len(line))
		if before < r.fileLimit && r.written >= r.fileLimit {
			r.wanted.Store(true)
		}
	}
	if err == nil && (len(r.steps) == 0 || s.Snapshot != nil) {
		err = r.out.Flush()
	}
	if err == nil && s.Snapshot != nil {
		err = r.rotate()
	}
	return err
}

func (r *Recorder) rotate() error {
	for i := len(files) - 1; i > 0; i-- {
		if err := r.dir.Rename(files[i-1], files[i]); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return r.dir.Rename(unnamed, files[0])
}

func (r *Recorder) beginFile() error {
	r.closeFile()
	file, err := r.dir.OpenFile(unnamed, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err == nil {
		r.file, r.out, r.written = file, bufio.NewWriter(file), 0
	}
	return err
}

func (r *Recorder) closeFile() {
	if r.file != nil {
		r.out.Flush()
		r.file.Close()
		r.file = nil
	}
}
