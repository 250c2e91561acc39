package probe

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Process is the id of a process, which may end at any moment.
type Process int

// Processes returns the live processes that match.
func Processes(match func(Process) bool) []Process {
	entries, _ := os.ReadDir("/proc")
	var found []Process
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil && match(Process(pid)) && Process(pid).Alive() {
			found = append(found, Process(pid))
		}
	}
	return found
}

func (p Process) path(name string) string { return filepath.Join("/proc", strconv.Itoa(int(p)), name) }

// Read returns one of its files in /proc, or "" once it has gone.
func (p Process) Read(name string) string {
	content, _ := os.ReadFile(p.path(name))
	return string(content)
}

// Status returns one field of its status file, with single spaces between the words.
func (p Process) Status(field string) string {
	for line := range strings.Lines(p.Read("status")) {
		if value, found := strings.CutPrefix(line, field+":"); found {
			return strings.Join(strings.Fields(value), " ")
		}
	}
	return ""
}

// Alive is false for a zombie too, unless some of its threads still run.
func (p Process) Alive() bool {
	state := p.Status("State")
	return state != "" && (state[0] != 'Z' && state[0] != 'X' || p.Status("Threads") > "1")
}

// UID returns its real uid.
func (p Process) UID() (uid int) {
	_, _ = fmt.Sscan(p.Status("Uid"), &uid)
	return uid
}

// Children returns those of its live children that have this argv[0].
func (p Process) Children(name string) []Process {
	return Processes(func(other Process) bool {
		return other.Parent() == p && strings.HasPrefix(other.Read("cmdline"), name+"\x00")
	})
}

// Parent returns its parent, or 0 once it has gone.
func (p Process) Parent() Process {
	pid, _ := strconv.Atoi(p.Status("PPid"))
	return Process(pid)
}

// SharesExecutable reports whether it has the same executable file as the other.
func (p Process) SharesExecutable(other Process) bool {
	own, ownErr := os.Stat(p.path("exe"))
	others, othersErr := os.Stat(other.path("exe"))
	return ownErr == nil && othersErr == nil && os.SameFile(own, others)
}

// ProportionalKiB returns its resident memory, with each shared page divided among those who map it.
func (p Process) ProportionalKiB() (int, error) { return p.rolledUp("Pss") }

// AnonymousKiB returns the part of ProportionalKiB that no file backs, and so the kernel cannot drop.
func (p Process) AnonymousKiB() (int, error) { return p.rolledUp("Pss_Anon") }

func (p Process) rolledUp(field string) (size int, _ error) {
	_, rest, _ := strings.Cut(p.Read("smaps_rollup"), "\n"+field+":")
	if _, err := fmt.Sscan(rest, &size); err != nil {
		return 0, fmt.Errorf("read the %s of %s: %w", field, p, err)
	}
	return size, nil
}

// Descriptors counts its open files.
func (p Process) Descriptors() int {
	entries, _ := os.ReadDir(p.path("fd"))
	return len(entries)
}

// ProcessorTime returns how long its threads have run, in the kernel's ticks of 10 ms.
func (p Process) ProcessorTime() time.Duration {
	const userField = 11 // counted from the one after the name
	stat := p.Read("stat")
	fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])
	var user, system int64
	if len(fields) > userField {
		_, _ = fmt.Sscanf(strings.Join(fields[userField:], " "), "%d %d", &user, &system)
	}
	return time.Duration(user+system) * 10 * time.Millisecond
}

// PeakKiB returns the most that it has had resident since its start, or since [Process.ResetPeak].
func (p Process) PeakKiB() (size int) {
	_, _ = fmt.Sscan(p.Status("VmHWM"), &size)
	return size
}

// ResetPeak makes the peak what it has resident now.
func (p Process) ResetPeak() error { return os.WriteFile(p.path("clear_refs"), []byte("5"), 0) }

// WorksIn reports whether its working directory lies beneath dir.
func (p Process) WorksIn(dir string) bool {
	cwd, _ := os.Readlink(p.path("cwd"))
	return strings.HasPrefix(cwd, dir+"/")
}

// Listeners counts the listening TCP and Unix sockets that it has open.
func (p Process) Listeners() int {
	descriptors, _ := filepath.Glob(p.path("fd/*"))
	var open []string
	for _, descriptor := range descriptors {
		target, _ := os.Readlink(descriptor)
		open = append(open, target)
	}
	count := 0
	for _, table := range []struct {
		name, listening string
		inodeColumn     int
	}{{"net/tcp", "0A", 9}, {"net/tcp6", "0A", 9}, {"net/unix", "00010000", 6}} {
		const stateColumn = 3
		for line := range strings.Lines(p.Read(table.name)) {
			columns := strings.Fields(line)
			if columns[stateColumn] == table.listening && slices.Contains(open, "socket:["+columns[table.inodeColumn]+"]") {
				count++
			}
		}
	}
	return count
}

// String returns its id and command line.
func (p Process) String() string {
	return fmt.Sprintf("process %d %q", int(p), strings.ReplaceAll(p.Read("cmdline"), "\x00", " "))
}
