package finished

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"time"

	"bobbin/domain"
)

const (
	batchBytes = 256 << 10
	// mostUnwritten is how much waits in memory while the disk is full.
	mostUnwritten = 8 << 20
)

// library is what the archive's goroutine owns.
type library struct {
	Options
	dir      *os.Root
	complain func(problem string, cause error)

	shelves map[domain.AppID]*shelf
	held    map[domain.AppID]bool
	weight  int64
	// dirty has the shelves with unwritten lines.
	dirty     []*shelf
	unwritten int
	failing   bool
	closed    bool
}

// shelfFor takes the node's word for whose an application is, where a refused start has only a caller's.
func (l *library) shelfFor(app App) *shelf {
	s := l.shelves[app.ID]
	if s == nil {
		s = &shelf{App: App{ID: app.ID}}
		l.shelves[app.ID], l.weight = s, l.weight+s.weight()
	}
	if s.User == "" || s.Viewers != app.Viewers && !s.hasContainers() {
		s.User, s.Viewers = app.User, app.Viewers
		l.put(s, entry{App: &s.App})
	}
	return s
}

func (l *library) append(s *shelf, e entry) {
	if l.unwritten < mostUnwritten {
		l.put(s, e)
		l.makeRoom()
	}
}

func (l *library) put(s *shelf, e entry) {
	line, err := json.Marshal(e)
	if err != nil {
		l.complain("cannot remember a finished container", err)
		return
	}
	if len(s.unwritten) == 0 {
		l.dirty = append(l.dirty, s)
	}
	l.weight -= s.weight()
	s.index(e, line)
	s.unwritten = append(append(s.unwritten, line...), '\n')
	l.weight, l.unwritten = l.weight+s.weight(), l.unwritten+len(line)+1
}

// flush complains once for each spell of failures.
func (l *library) flush() {
	var failure error
	l.unwritten = 0
	l.dirty = slices.DeleteFunc(l.dirty, func(s *shelf) bool {
		if failure == nil {
			failure = s.flush(l.dir)
		}
		l.unwritten += len(s.unwritten)
		return len(s.unwritten) == 0
	})
	if failure != nil && !l.failing {
		l.complain("cannot write the records of finished containers; retrying", failure)
	}
	l.failing = failure != nil
}

func (l *library) expire() {
	if l.held == nil {
		return
	}
	oldest := time.Now().Add(-l.Keep)
	for id, s := range l.shelves {
		if !l.held[id] && s.lastNews().Before(oldest) {
			l.remove(s)
		}
	}
}

// makeRoom first thins an application that has more than its share, so that one cannot push all others out.
func (l *library) makeRoom() {
	if l.weight <= l.Bytes {
		return
	}
	all := slices.SortedFunc(maps.Values(l.shelves), func(a, b *shelf) int { return a.lastNews().Compare(b.lastNews()) })
	for target := l.Bytes - l.Bytes/16; l.weight > target && len(all) > 0; {
		largest := slices.MaxFunc(all, func(a, b *shelf) int { return cmp.Compare(a.weight(), b.weight()) })
		if largest.weight() > l.Bytes/4 && l.thin(largest) {
			continue
		}
		for ; l.weight > target && len(all) > 0; all = all[1:] {
			l.remove(all[0])
		}
	}
}

// thin reports whether it has made any room.
func (l *library) thin(s *shelf) bool {
	before := s.weight()
	if err := s.halve(l.dir); err != nil {
		l.complain("cannot thin the records of an application's containers", err)
	}
	l.weight += s.weight() - before
	return s.weight() < before
}

func (l *library) remove(s *shelf) {
	if err := l.dir.Remove(s.fileName()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		l.complain("cannot remove the records of an application's containers", err)
	}
	delete(l.shelves, s.ID)
	l.weight -= s.weight()
	s.unwritten = nil
}

// record returns nil if there is none, or it cannot be read.
func (l *library) record(s *shelf, k key) *Record {
	at, found := s.find(k)
	if !found {
		return nil
	}
	r := &reader{dir: l.dir}
	defer r.close()
	var record Record
	if line, err := r.read(s, s.rows[at].offset, s.rows[at].length); err != nil || json.Unmarshal(line, &record) != nil {
		return nil
	}
	return &record
}
