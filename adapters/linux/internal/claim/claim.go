// Package claim keeps the nodes of one host from sharing a uid. A claim is a
// root-owned file, named after the uid, that says which node holds it.
package claim

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"

	"bobbin/domain"
)

// Claimant is a node, and where a uid of its could have left something.
type Claimant struct {
	StateDir string
	// Recovers means that its containers outlive it on purpose, so its claims stand while its state does.
	Recovers           bool
	LocalDirs, LogDirs []string
	Cgroup             string
}

// Registry is one node's access to the host's claims.
type Registry struct {
	Dir  string
	Self Claimant
}

// Acquire claims a uid. It returns whose claim that replaces: nobody's, this node's own, or a dead node's.
// The claim then lists that node's directories too, until Release, so a crash cannot lose track of them.
// If it is nobody's, vacant must agree first: once there is a claim, all that the uid has is taken for Bobbin's.
func (r *Registry) Acquire(uid domain.UID, vacant func() error) (earlier []Claimant, err error) {
	unlock, err := LockDir(r.Dir)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if earlier, err = r.read(uid); err == nil && len(earlier) == 0 {
		err = vacant()
	}
	if err != nil {
		return nil, err
	}
	all := []Claimant{r.Self}
	for i, other := range earlier {
		if r.IsSelf(other) {
			continue
		}
		if i == 0 {
			if err := r.yieldTo(other, uid); err != nil {
				return nil, err
			}
		}
		all = append(all, other)
	}
	content, err := json.Marshal(all)
	if err != nil {
		return nil, err
	}
	temporary := filepath.Join(r.Dir, "new")
	if err := os.WriteFile(temporary, content, 0o644); err != nil {
		return nil, err
	}
	return earlier, os.Rename(temporary, r.path(uid))
}

// Peek reports whether any node has claimed a uid, and fails if [Registry.Acquire] would for that reason. It changes nothing.
func (r *Registry) Peek(uid domain.UID) (claimed bool, err error) {
	holders, err := r.read(uid)
	if len(holders) > 0 {
		err = r.yieldTo(holders[0], uid)
	}
	return len(holders) > 0, err
}

// Own lists the uids that a node with this state directory has claimed.
func (r *Registry) Own() (uids []domain.UID) {
	entries, _ := os.ReadDir(r.Dir) // there is none without claims, and only root can list it
	for _, entry := range entries {
		if uid, err := strconv.ParseUint(entry.Name(), 10, 32); err == nil {
			if holders, _ := r.read(domain.UID(uid)); len(holders) > 0 && holders[0].StateDir == r.Self.StateDir {
				uids = append(uids, domain.UID(uid))
			}
		}
	}
	return uids
}

func (r *Registry) yieldTo(holder Claimant, uid domain.UID) error {
	if holder.StateDir != r.Self.StateDir && holder.stands() {
		return fmt.Errorf("uid %d is claimed by the node whose state is in %s", uid, holder.StateDir)
	}
	return nil
}

// IsSelf reports whether a claimant is this node, with the directories that it has now.
func (r *Registry) IsSelf(other Claimant) bool {
	return other.StateDir == r.Self.StateDir && other.Cgroup == r.Self.Cgroup &&
		slices.Equal(other.LocalDirs, r.Self.LocalDirs) && slices.Equal(other.LogDirs, r.Self.LogDirs)
}

// Release ends this node's claim on a uid.
func (r *Registry) Release(uid domain.UID) error {
	unlock, err := LockDir(r.Dir)
	if err != nil {
		return err
	}
	defer unlock()
	if holders, err := r.read(uid); err != nil || len(holders) == 0 || holders[0].StateDir != r.Self.StateDir {
		return err
	}
	return os.Remove(r.path(uid))
}

func (r *Registry) path(uid domain.UID) string {
	return filepath.Join(r.Dir, strconv.FormatUint(uint64(uid), 10))
}

func (r *Registry) read(uid domain.UID) ([]Claimant, error) {
	content, err := os.ReadFile(r.path(uid))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var holders []Claimant
	if err == nil {
		err = json.Unmarshal(content, &holders)
	}
	if err != nil {
		return nil, fmt.Errorf("read the claim %s: %w", r.path(uid), err)
	}
	return holders, nil
}

// LockDir locks a directory of claims, which the last one out removes. Tenants cannot open it to hold the lock.
func LockDir(name string) (unlock func(), err error) {
	for {
		if err := os.Mkdir(name, 0o711); err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, err
		}
		dir, err := os.Open(name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		err = unix.Flock(int(dir.Fd()), unix.LOCK_EX)
		if err == nil && isStillAt(dir, name) {
			return func() {
				_ = unix.Rmdir(name)                        // fails while there are claims
				_ = unix.Flock(int(dir.Fd()), unix.LOCK_UN) // a child between fork and exec shares the descriptor
				dir.Close()
			}, nil
		}
		dir.Close()
		if err != nil && !errors.Is(err, unix.EINTR) {
			return nil, os.NewSyscallError("flock", err)
		}
	}
}

func isStillAt(file *os.File, name string) bool {
	opened, err := file.Stat()
	named, _ := os.Stat(name)
	return err == nil && named != nil && os.SameFile(opened, named)
}

// LockName is the file in a state directory that [Live] locks.
const LockName = "lock"

// stands reports whether a claimant lives or will come back. In doubt, it does.
func (c *Claimant) stands() bool {
	file, err := os.OpenFile(filepath.Join(c.StateDir, LockName), os.O_RDONLY|unix.O_NONBLOCK|unix.O_NOFOLLOW, 0)
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist)
	}
	defer file.Close()
	probe := unix.Flock_t{Type: unix.F_WRLCK}
	return c.Recovers || unix.FcntlFlock(file.Fd(), unix.F_OFD_GETLK, &probe) != nil || probe.Type != unix.F_UNLCK
}

// Held reports whether a process has a lock on a file, as [Lock] takes.
func Held(path string) bool {
	file, err := os.OpenFile(path, os.O_RDONLY|unix.O_NONBLOCK|unix.O_NOFOLLOW, 0)
	if err != nil {
		return false
	}
	defer file.Close()
	probe := unix.Flock_t{Type: unix.F_WRLCK}
	return unix.FcntlFlock(file.Fd(), unix.F_OFD_GETLK, &probe) == nil && probe.Type != unix.F_UNLCK
}

// Live marks a state directory's node as alive, until every copy of the returned file is closed.
func Live(stateDir string) (*os.File, error) {
	file, err := os.OpenFile(filepath.Join(stateDir, LockName), os.O_RDWR|os.O_CREATE|unix.O_NOFOLLOW, 0o600)
	if err != nil {
		return nil, err
	}
	if err := Lock(file); err != nil {
		file.Close()
		return nil, fmt.Errorf("%w on %s", err, stateDir)
	}
	return file, nil
}

// Lock locks a file as [Live] does, or fails with [ErrRunning].
func Lock(file *os.File) error {
	err := unix.FcntlFlock(file.Fd(), unix.F_OFD_SETLK, &unix.Flock_t{Type: unix.F_WRLCK})
	if errors.Is(err, unix.EAGAIN) {
		return ErrRunning
	}
	return os.NewSyscallError("fcntl", err)
}

// Retire ends what Live began, at once. Closing would not, while a child that is between fork and exec has a copy.
func Retire(live *os.File) {
	_ = unix.FcntlFlock(live.Fd(), unix.F_OFD_SETLK, &unix.Flock_t{Type: unix.F_UNLCK}) // closing does it too, if later
	live.Close()
}

// ErrRunning means that a directory is in use.
var ErrRunning = errors.New("another Bobbin is running")
