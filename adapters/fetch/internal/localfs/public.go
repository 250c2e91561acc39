package localfs

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"

	"golang.org/x/sys/unix"

	"bobbin/adapters/fetch/internal/source"
)

// maxLinks is how many symbolic links Linux follows in one path.
const maxLinks = 40

// resolvePublic follows an absolute path as the kernel would, but one step at a
// time and by descriptor, so that each directory is checked as it is crossed.
func resolvePublic(name string) (*handle, error) {
	root, err := openHandle(unix.AT_FDCWD, "/", "/")
	if err != nil {
		return nil, err
	}
	w := walk{at: root, ahead: strings.Split(name, "/")}
	for len(w.ahead) > 0 {
		if err := w.step(); err != nil {
			w.at.close()
			return nil, err
		}
	}
	return w.at, nil
}

type walk struct {
	at    *handle
	ahead []string
	links int
}

func (w *walk) step() error {
	name := w.ahead[0]
	w.ahead = w.ahead[1:]
	if name == "" {
		return nil
	}
	if !w.at.info.IsDir() {
		return unix.ENOTDIR
	}
	if err := source.CheckSearchable(w.at.file.Name(), w.at.info); err != nil {
		return err
	}
	if err := w.at.checkNotProc(); err != nil {
		return err
	}
	shown := path.Join(w.at.file.Name(), name)
	if name == "/" {
		shown = name
	}
	next, err := openHandle(w.at.fd(), name, shown)
	if err != nil {
		return err
	}
	if next.info.Mode()&fs.ModeSymlink != 0 {
		defer next.close()
		return w.follow(next)
	}
	w.at.close()
	w.at = next
	return nil
}

// follow puts a link's target ahead of the rest of the path.
func (w *walk) follow(link *handle) error {
	w.links++
	if w.links > maxLinks {
		return unix.ELOOP
	}
	target := make([]byte, unix.PathMax)
	n, err := unix.Readlinkat(link.fd(), "", target)
	if err != nil {
		return err
	}
	steps := strings.Split(string(target[:n]), "/")
	if steps[0] == "" {
		steps[0] = "/"
	}
	w.ahead = append(steps, w.ahead...)
	return nil
}

// handle pins a file of any kind without opening it for reading.
type handle struct {
	file *os.File
	info fs.FileInfo
}

func openHandle(dir int, name, shown string) (*handle, error) {
	fd, err := unix.Openat(dir, name, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	h := &handle{file: os.NewFile(uintptr(fd), shown)}
	if h.info, err = h.file.Stat(); err != nil {
		h.close()
		return nil, err
	}
	return h, nil
}

// checkNotProc refuses /proc, where what a path shows depends on who asks, whatever its mode says.
func (h *handle) checkNotProc() error {
	var stat unix.Statfs_t
	if err := unix.Fstatfs(h.fd(), &stat); err != nil {
		return err
	}
	if stat.Type == unix.PROC_SUPER_MAGIC {
		return fmt.Errorf("%w: its path leads through %q", source.ErrNotPublic, h.file.Name())
	}
	return nil
}

func (h *handle) fd() int { return int(h.file.Fd()) }

func (h *handle) close() { _ = h.file.Close() }
