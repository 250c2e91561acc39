package warden

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"bobbin/adapters/linux/internal/claim"
	"bobbin/adapters/linux/internal/safefs"
)

const (
	// lockPatience lets a supervisor restart a node whose processes are still dying.
	lockPatience = 2 * time.Second
	// diskLockName is a file, since any tenant could open the directory itself and hold a lock on that.
	diskLockName = ".bobbin-lock"
)

// diskLock keeps other nodes off a local or log directory, where they would remove what they do not know.
type diskLock struct {
	dir  safefs.Dir
	file *os.File
}

func patiently(lock func() (*os.File, error)) (*os.File, error) {
	ticks, giveUp := time.Tick(10*time.Millisecond), time.Now().Add(lockPatience)
	for ; ; <-ticks {
		if file, err := lock(); !errors.Is(err, claim.ErrRunning) || time.Now().After(giveUp) {
			return file, err
		}
	}
}

func (w *Warden) lockDisks() error {
	for _, dir := range w.disks.all() {
		if err := w.lockOnce(dir, dir); err != nil && !errors.Is(err, os.ErrNotExist) { // which a vacant one is
			return err
		}
	}
	return nil
}

// lockOnce locks a directory, which the warden goes on to know as kept.
func (w *Warden) lockOnce(dir, kept safefs.Dir) error {
	w.locking.Lock()
	defer w.locking.Unlock()
	if slices.ContainsFunc(w.diskLocks, func(l diskLock) bool { return dir.Holds(diskLockName, l.file) }) {
		return nil // it is configured twice, or has come back
	}
	file, err := patiently(func() (*os.File, error) { return w.lockDisk(dir) })
	if err == nil {
		w.diskLocks = slices.DeleteFunc(w.diskLocks, func(l diskLock) bool { return l.dir == kept && l.file.Close() == nil })
		w.diskLocks = append(w.diskLocks, diskLock{dir: kept, file: file})
	}
	return unless(isDiskFault, err) // one bad disk must not keep the node down
}

func isDiskFault(err error) bool {
	var errno unix.Errno
	return errors.As(err, &errno) && slices.Contains([]unix.Errno{unix.EROFS, unix.ENOSPC, unix.EDQUOT, unix.EIO, unix.EUCLEAN}, errno)
}

func (w *Warden) lockDisk(dir safefs.Dir) (*os.File, error) {
	file, err := dir.Extend(diskLockName, 0o600)
	if err != nil {
		return nil, fmt.Errorf("find out whether another Bobbin uses %s: %w", dir.Path(), err)
	}
	if err = claim.Lock(file); err == nil && !dir.Holds(diskLockName, file) {
		err = claim.ErrRunning // it has just left, and removed the file
	}
	if err != nil {
		file.Close()
		holder, _ := dir.Tail(diskLockName, w.self().UID, unix.PathMax)
		return nil, fmt.Errorf("%w on %s, with its state in %q; each needs local and log directories of its own", err, dir.Path(), holder)
	}
	if file.Truncate(0) == nil {
		_, _ = file.WriteString(w.config.StateDir) // only for the message above
	}
	return file, nil
}

// unlockDisks does not wait long for a disk that hangs, whose lock ends with the process.
func (w *Warden) unlockDisks() {
	allWithin(readPatience, w.diskLocks, func(l diskLock) {
		l.dir.Discard(diskLockName) // one that is left does no harm
		l.dir.Discard(safefs.AnchorName)
		claim.Retire(l.file)
	})
}
