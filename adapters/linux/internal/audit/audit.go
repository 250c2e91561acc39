// Package audit records which submitter had each uid and when, and what root has run in containers. The log is a
// series of numbered files of JSON lines. None is ever renamed, so a reader needs no lock.
package audit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"bobbin/adapters/linux/internal/safefs"
	"bobbin/domain"
)

// Entry is one line of the log.
type Entry struct {
	Time time.Time  `json:"time"`
	UID  domain.UID `json:"uid"`
	User string     `json:"user"`
	// Event is "claimed", before the submitter can use the uid, or "released", once it is verified clean.
	// After a crash either may come twice. It is "exec" before root runs a command in a container, and only that has the rest.
	Event     string             `json:"event"`
	Container domain.ContainerID `json:"container,omitzero"`
	Command   []string           `json:"command,omitempty"`
	// By is who has become root for it, as far as the host can tell.
	By string `json:"by,omitempty"`
}

// The events.
const (
	Claimed  = "claimed"
	Released = "released"
	Exec     = "exec"
)

const (
	dirName    = "audit"
	fileFormat = "%08d.jsonl"
	// With about 100 bytes to a line, these keep the last 300,000 leases.
	fileSize  = 4 << 20
	keptFiles = 16
)

// Log appends to the newest file.
type Log struct {
	dir      safefs.Dir
	fileSize int64
	mutex    sync.Mutex
	newest   int
}

// Open makes the log's directory in the state directory, if need be.
func Open(state safefs.Dir, owner safefs.Owner) (*Log, error) {
	dir, err := state.EnsureOwned(dirName, owner, 0o700)
	if err != nil {
		return nil, err
	}
	numbers, err := list(dir)
	if err != nil {
		dir.Close()
		return nil, err
	}
	return &Log{dir: dir, fileSize: fileSize, newest: slices.Max(append(numbers, 1))}, nil
}

// Close lets go of the directory.
func (l *Log) Close() { l.dir.Close() }

func fileName(number int) string { return fmt.Sprintf(fileFormat, number) }

func list(dir safefs.Dir) ([]int, error) {
	names, err := dir.Names()
	var numbers []int
	for _, name := range names {
		var number int
		if _, foreign := fmt.Sscanf(name, fileFormat, &number); foreign == nil && name == fileName(number) {
			numbers = append(numbers, number)
		}
	}
	slices.Sort(numbers)
	return numbers, err
}

// Append returns once the entry is durable.
func (l *Log) Append(uid domain.UID, user, event string) error {
	return l.Add(Entry{UID: uid, User: user, Event: event})
}

// Add is [Log.Append] for any entry, whose time it sets. Another process may have the log open too, since a line is one write.
func (l *Log) Add(entry Entry) error {
	file, err := l.write(entry)
	if err == nil {
		err = errors.Join(file.Sync(), file.Close()) // outside the mutex, so that a burst shares its syncs
	}
	if err != nil {
		return fmt.Errorf("write the audit log: %w", err)
	}
	return nil
}

func (l *Log) write(entry Entry) (*os.File, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	entry.Time = time.Now().UTC()
	line, err := json.Marshal(entry)
	if err != nil {
		return nil, err
	}
	file, size, err := l.openNewest()
	if err != nil {
		return nil, err
	}
	last := []byte{'\n'}
	if size == 0 {
		err = errors.Join(l.dropOldest(), l.dir.Sync())
	} else if _, err = file.ReadAt(last, size-1); last[0] != '\n' {
		line = append([]byte{'\n'}, line...) // a torn line must not take this one with it
	}
	if err == nil {
		_, err = file.Write(append(line, '\n'))
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

func (l *Log) openNewest() (*os.File, int64, error) {
	for ; ; l.newest++ {
		file, err := l.dir.Extend(fileName(l.newest), 0o600)
		if err != nil {
			return nil, 0, err
		}
		var stat unix.Stat_t
		if err = unix.Fstat(int(file.Fd()), &stat); err == nil && stat.Size < l.fileSize {
			return file, stat.Size, nil
		}
		file.Close()
		if err != nil {
			return nil, 0, os.NewSyscallError("fstat", err)
		}
	}
}

func (l *Log) dropOldest() error {
	numbers, err := list(l.dir)
	for _, number := range numbers[:max(len(numbers)-keptFiles, 0)] {
		err = errors.Join(err, l.dir.Remove(fileName(number)))
	}
	return err
}

// Read returns the entries, oldest first, without those that a crash tore.
func Read(stateDir string) ([]Entry, error) {
	dir, err := safefs.Open(filepath.Join(stateDir, dirName))
	if errors.Is(err, fs.ErrNotExist) {
		_, err = os.Stat(stateDir)
		return nil, err
	} else if err != nil {
		return nil, err
	}
	defer dir.Close()
	numbers, err := list(dir)
	if err != nil {
		return nil, err
	}
	var entries []Entry
	for _, number := range numbers {
		content, err := os.ReadFile(dir.Path(fileName(number)))
		if err != nil && !errors.Is(err, fs.ErrNotExist) { // the oldest may have been dropped meanwhile
			return nil, err
		}
		for line := range bytes.Lines(content) {
			var entry Entry
			if json.Unmarshal(line, &entry) == nil && entry.Event != "" {
				entries = append(entries, entry)
			}
		}
	}
	return entries, nil
}
