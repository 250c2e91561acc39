// Package finished remembers containers that have ended, and starts that were refused, after the core has let go of them.
//
// Each application has a file of JSON lines, and only an index is in memory. One goroutine does all the work, so a
// slow disk holds up no container. Nothing is synced: a power cut may cost the last records.
package finished

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"bobbin/domain"
	"bobbin/domain/mask"
)

const (
	dirName = "finished"
	// queueLength is above what the end of a full node brings at once.
	queueLength = 8192
	// patience is how long a caller waits for a disk that may hang.
	patience  = 10 * time.Second
	tidyEvery = 30 * time.Second
)

// Options bound an archive.
type Options struct {
	// Bytes is the room for all records. With zero there is no archive.
	Bytes int64
	// Keep is how long an application's records stay once it has finished.
	Keep time.Duration
}

// Archive is safe for concurrent use. A nil one remembers nothing.
type Archive struct {
	queue   chan func(*library)
	dropped atomic.Int64
}

// Open takes over its folder in dir. It returns at once, and reads what is there beside the node's start.
func Open(dir *os.Root, options Options, complain func(problem string, cause error)) *Archive {
	if options.Bytes == 0 {
		if err := dir.RemoveAll(dirName); err != nil {
			complain("cannot remove the records of finished containers", err)
		}
		return nil
	}
	a := &Archive{queue: make(chan func(*library), queueLength)}
	go a.run(&library{Options: options, dir: dir, complain: complain, shelves: map[domain.AppID]*shelf{}})
	return a
}

func (a *Archive) run(l *library) {
	l.load()
	for ticks := time.Tick(tidyEvery); !l.closed; {
		select {
		case work := <-a.queue:
			work(l)
		case <-ticks:
			l.expire()
			if dropped := a.dropped.Swap(0); dropped > 0 {
				l.complain("some finished containers are not remembered", fmt.Errorf("%d came faster than the state directory took them", dropped))
			}
		}
		if len(a.queue) == 0 || l.unwritten > batchBytes {
			l.flush()
		}
	}
}

// tell never waits. It gives up if so much is queued already.
func (a *Archive) tell(most int, work func(*library)) {
	if a == nil {
		return
	}
	if len(a.queue) < most {
		select {
		case a.queue <- work:
			return
		default:
		}
	}
	a.dropped.Add(1)
}

var errSlow = errors.New("the records of finished containers cannot be read, since the state directory does not answer")

// ask comes after all that has been told.
func ask[T any](ctx context.Context, a *Archive, work func(*library) T) (none T, _ error) {
	if a == nil {
		return none, nil
	}
	ctx, cancel := context.WithTimeoutCause(ctx, patience, errSlow)
	defer cancel()
	answer := make(chan T, 1)
	select {
	case a.queue <- func(l *library) {
		if ctx.Err() == nil {
			l.expire()
			answer <- work(l)
		}
	}:
	case <-ctx.Done():
	}
	select {
	case found := <-answer:
		return found, nil
	case <-ctx.Done():
		return none, context.Cause(ctx)
	}
}

// Close writes what has been told, unless the disk hangs.
func (a *Archive) Close() {
	const stopPatience = 2 * time.Second
	ctx, cancel := context.WithTimeout(context.Background(), stopPatience)
	defer cancel()
	_, _ = ask(ctx, a, func(l *library) bool {
		l.flush()
		l.closed = true
		return true
	})
}

// Hold says that the node has some applications, whose records must not expire. Until the first call none does.
func (a *Archive) Hold(apps ...domain.AppID) {
	a.tell(queueLength, func(l *library) {
		if l.held == nil {
			l.held = map[domain.AppID]bool{}
		}
		for _, id := range apps {
			l.held[id] = true
		}
	})
}

// Release says that the node has let go of an application, so its records may expire.
func (a *Archive) Release(app App) {
	a.tell(queueLength, func(l *library) {
		delete(l.held, app.ID)
		if s := l.shelves[app.ID]; s != nil {
			s.Finished, s.Logs = app.Finished, app.Logs
			l.append(s, entry{App: &s.App})
		}
	})
}

// Add remembers a container. A later record of it replaces this one, and follows on from it.
// One with an outcome and no time has ended before the node's start, and counts only if that end is not known.
func (a *Archive) Add(app App, draft *Draft) {
	a.tell(queueLength, func(l *library) {
		s, record := l.shelfFor(app), draft.Finish()
		if earlier := l.record(s, keyOf(&record.Summary)); earlier != nil {
			if earlier.Summary.Ending != "" && record.Summary.Ended.IsZero() {
				return
			}
			record.Follow(earlier)
		}
		if draft.Outcome != nil && record.Summary.Ended.IsZero() {
			record.Summary.Ended = time.Now()
		}
		l.append(s, entry{Summary: &record.Summary, Detail: &record.Detail})
	})
}

// Refuse remembers a start that was refused. A flood of those leaves room in the queue for containers.
func (a *Archive) Refuse(now time.Time, start domain.RefusedStart) {
	a.tell(queueLength/2, func(l *library) {
		s := l.shelfFor(App{ID: start.Container.App(), User: start.User, Viewers: start.Viewers})
		summary := Summary{
			ID: start.Container, User: start.User, Ending: domain.Refused, Ended: now,
			Reason: start.Refusal.Reason, Cause: head(mask.Mask{}.Text(start.Refusal.Message), 2*lineBytes), Times: 1,
		}
		if at, found := s.find(keyOf(&summary)); found {
			summary.Times += int(s.rows[at].times)
		}
		l.append(s, entry{Summary: &summary})
	})
}

func (l *library) load() {
	entries, err := fs.ReadDir(l.dir.FS(), dirName)
	if errors.Is(err, fs.ErrNotExist) {
		return
	}
	for _, file := range entries {
		id, foreign := domain.ParseAppID(strings.TrimSuffix(file.Name(), fileSuffix))
		if strings.HasSuffix(file.Name(), unfinishedSuffix) {
			err = errors.Join(err, l.dir.Remove(dirName+"/"+file.Name()))
		} else if foreign == nil {
			s := &shelf{App: App{ID: id}}
			err = errors.Join(err, s.load(l.dir))
			l.shelves[id], l.weight = s, l.weight+s.weight()
		}
	}
	if err != nil {
		l.complain("cannot read all records of finished containers", err)
	}
	l.makeRoom()
}
