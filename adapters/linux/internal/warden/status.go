package warden

import (
	"io"
	"os"
	"strconv"
	"strings"
	"sync"

	"bobbin/domain"
)

// statusBytes is more than a parent shell writes.
const statusBytes = 64

// status is what the parent shell has written. Without root the tenant can write there too, so none of it is taken on trust.
type status struct {
	started bool
	pid     int // zero if not known
	exit    domain.Exit
}

func (c container) status() status { return parseStatus(c.readStatus()) }

func parseStatus(content []byte) status {
	s := status{started: len(content) > 0, exit: domain.Exit{Lost: true}}
	lines := strings.Split(string(content), "\n")
	if pid, err := strconv.ParseUint(lines[0], 10, 31); err == nil && len(lines) > 1 {
		s.pid = int(pid)
	}
	if len(lines) == 3 && lines[2] == "" {
		code, err := strconv.ParseUint(lines[1], 10, 8)
		s.exit = domain.Exit{Lost: err != nil}
		if err == nil {
			s.exit.Code = uint8(code)
		}
	}
	return s
}

// statusFiles are kept open, so that an exit code arrives even if a cleaner has removed its file.
type statusFiles struct {
	mutex sync.Mutex
	open  map[containerKey]*os.File
}

// holdStatus keeps open the file that now has the container's name, if there is one.
func (c container) holdStatus() {
	file, err := c.warden.records.OpenRegular(c.statusPath(), c.warden.self().UID)
	if err != nil {
		return
	}
	files := &c.warden.statuses
	files.mutex.Lock()
	defer files.mutex.Unlock()
	_ = files.open[c.key()].Close()
	files.open[c.key()] = file
}

// readStatus returns nothing if there is no file, or it cannot be read.
func (c container) readStatus() []byte {
	w := c.warden
	content, err := w.records.Tail(c.statusPath(), w.self().UID, statusBytes)
	if err != nil {
		if file := w.statuses.of(c.key()); file != nil {
			content, _ = io.ReadAll(io.NewSectionReader(file, 0, statusBytes))
		}
	}
	return content
}

func (s *statusFiles) of(key containerKey) *os.File {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.open[key]
}

func (s *statusFiles) closeThose(chosen func(containerKey) bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for key, file := range s.open {
		if chosen(key) {
			_ = file.Close()
			delete(s.open, key)
		}
	}
}
