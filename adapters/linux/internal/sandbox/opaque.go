package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"

	"bobbin/adapters/linux/internal/safefs"
)

// Opaque is a copy of a program that all may run and none may read. The kernel lets
// no other process of the same uid trace such a program, or take its descriptors.
type Opaque struct {
	mount *os.File // which is attached nowhere
	name  string
}

// MakeOpaque needs root.
func MakeOpaque(program string) (*Opaque, error) {
	content, err := os.ReadFile(program)
	if err != nil {
		return nil, err
	}
	var mount *os.File
	err = inScratchNamespace(func() (err error) { // the descriptor outlasts it
		if err = unix.Mount("tmpfs", "/proc", "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "mode=711"); err == nil {
			mount, err = os.OpenFile("/proc", unix.O_PATH, 0)
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("make a file system for a copy of %s, which needs CAP_SYS_ADMIN: %w", program, err)
	}
	o := &Opaque{mount: mount, name: filepath.Base(program)}
	dir, err := safefs.Open(fmt.Sprint("/proc/self/fd/", mount.Fd()))
	if err == nil {
		defer dir.Close()
		// A fork meanwhile would hold the copy open for writing, and so keep it from running.
		syscall.ForkLock.RLock()
		defer syscall.ForkLock.RUnlock()
		err = dir.Replace(o.name, content, 0o111)
	}
	if err != nil {
		o.Close()
		return nil, fmt.Errorf("copy %s: %w", program, err)
	}
	return o, nil
}

// Run has a command run the copy. The command gets one more descriptor, after its own, which it should close.
func (o *Opaque) Run(command *Command) {
	command.Path = fmt.Sprintf("/proc/self/fd/%d/%s", len(command.Files), o.name)
	command.Files = append(command.Files, o.mount)
}

// Close leaves the copy to those who are running it.
func (o *Opaque) Close() { _ = o.mount.Close() }
