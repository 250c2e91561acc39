package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"

	"golang.org/x/sys/unix"

	"bobbin/adapters/linux/internal/safefs"
)

const (
	// mostExtended bounds what is kept of an image's passwd and group.
	mostExtended = 8 << 20
	mostLinks    = 40
)

// furnisher adds to an image that has been mounted. No process of the tenant's runs there yet.
type furnisher struct {
	thread Thread
	tenant safefs.Owner
	root   safefs.Dir
	// own has the file systems that are this container's alone. Only there does root make anything.
	own []uint64
}

// furnish writes before it mounts, so that no link of the image's can lead a write out of the overlay.
func (f *furnisher) furnish(r *Root, trees []tree) error {
	if err := f.noteOwn(f.root.File()); err != nil {
		return err
	}
	return errors.Join(
		forEach(r.Dirs, func(d Dir) string { return d.Path }, f.makeDir),
		forEach(r.Files, func(file File) string { return file.Path }, f.write),
		forEach(r.Links, func(l Link) string { return l.Path }, f.link),
		forEach([]string{"/proc"}, path.Clean, f.mountProc),
		forEach([]string{"/dev"}, path.Clean, f.mountDev),
		forEach(trees, func(t tree) string { return t.Target }, f.attach))
}

func forEach[T any](all []T, name func(T) string, do func(T) error) error {
	for _, each := range all {
		err := do(each)
		if errno, is := errors.AsType[unix.Errno](err); is {
			err = errno // without the path on the host
		}
		if err != nil {
			return fmt.Errorf("set up %.300q in the image: %w", name(each), err)
		}
	}
	return nil
}

func (f *furnisher) noteOwn(top *os.File) error {
	device, err := safefs.AsDir(top).Device()
	f.own = append(f.own, device)
	return err
}

// ensure opens a path, and makes what is missing of it. A link to nothing gets its target.
func (f *furnisher) ensure(name string, isDir bool, links int) (*os.File, error) {
	flags := unix.O_PATH
	if isDir {
		flags = unix.O_RDONLY | unix.O_DIRECTORY
	}
	file, err := f.root.OpenJailed(name, flags)
	if !errors.Is(err, fs.ErrNotExist) || links > mostLinks {
		return file, err
	}
	parent, err := f.ensure(path.Dir(name), true, links)
	if err != nil {
		return nil, err
	}
	defer parent.Close()
	if target, err := safefs.AsDir(parent).Readlink(path.Base(name)); err == nil {
		if !path.IsAbs(target) {
			target = path.Join(path.Dir(name), target)
		}
		return f.ensure(target, isDir, links+1)
	}
	if err := f.makeIn(parent, path.Base(name), isDir); err != nil {
		return nil, err
	}
	return f.root.OpenJailed(name, flags)
}

func (f *furnisher) makeIn(parent *os.File, name string, isDir bool) error {
	fd := int(parent.Fd())
	create := func() error {
		if isDir {
			return unix.Mkdirat(fd, name, 0o755)
		}
		return unix.Mknodat(fd, name, unix.S_IFREG|0o644, 0)
	}
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil {
		return err
	}
	if !slices.Contains(f.own, stat.Dev) {
		return f.thread.As(f.tenant, create)
	}
	if stat.Mode&0o001 == 0 { // the node's directories may lie beneath one such as /root
		return cmp.Or(unix.Fchmod(fd, stat.Mode&0o7777|0o011), create())
	}
	return create()
}

func (f *furnisher) makeDir(d Dir) error {
	dir, err := f.ensure(d.Path, true, 0)
	if err != nil {
		return err
	}
	defer dir.Close()
	info, err := dir.Stat()
	if err != nil || d.Mode&unix.S_ISVTX != 0 && info.Mode() == fs.ModeDir|fs.ModeSticky|fs.ModePerm {
		return err // a change would only cost a copy
	}
	return safefs.AsDir(dir).Give(d.Owner, d.Mode)
}

// replace calls create for a name that it has freed.
func (f *furnisher) replace(name string, create func(parent safefs.Dir, base string) error) error {
	parent, err := f.ensure(path.Dir(name), true, 0)
	if err != nil {
		return err
	}
	defer parent.Close()
	dir, base := safefs.AsDir(parent), path.Base(name)
	if err := dir.Remove(base); err != nil {
		return err
	}
	return create(dir, base)
}

func (f *furnisher) write(file File) error {
	content := file.Content
	if file.Extends {
		content = append(slices.Clip(content), f.read(file.Path)...)
	}
	return f.replace(file.Path, func(parent safefs.Dir, base string) error { return parent.Write(base, content, 0o644) })
}

// read returns nothing of what is no readable file.
func (f *furnisher) read(name string) []byte {
	file, err := f.root.OpenJailed(name, unix.O_RDONLY|unix.O_NONBLOCK)
	if err != nil {
		return nil
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	content, _ := io.ReadAll(io.LimitReader(file, mostExtended))
	return content
}

func (f *furnisher) link(l Link) error {
	return f.replace(l.Path, func(parent safefs.Dir, base string) error { return parent.Symlink(l.Target, base, 0) })
}

// point returns a place to mount on.
func (f *furnisher) point(name string, isDir bool) (*os.File, error) {
	point, err := f.ensure(name, isDir, 0)
	if err != nil {
		return nil, err
	}
	here, hereErr := point.Stat()
	top, topErr := f.root.File().Stat()
	if hereErr != nil || topErr != nil || os.SameFile(here, top) {
		point.Close()
		return nil, cmp.Or(hereErr, topErr, errors.New("it leads to the root"))
	}
	return point, nil
}

func (f *furnisher) moveMount(mount int, name string, isDir bool) error {
	point, err := f.point(name, isDir)
	if err != nil {
		return err
	}
	defer point.Close()
	return attach(mount, point)
}

func (f *furnisher) attach(t tree) error {
	if t.fd >= 0 {
		var stat unix.Stat_t
		if err := unix.Fstat(t.fd, &stat); err != nil {
			return err
		}
		if err := f.moveMount(t.fd, t.Target, stat.Mode&unix.S_IFMT == unix.S_IFDIR); err != nil || t.lower == nil {
			return err
		}
		// At once, and by descriptors, so that no mount of the job's choice can come between.
		if err := unix.MoveMount(t.lowerFD, "", t.fd, lowerDir, unix.MOVE_MOUNT_F_EMPTY_PATH); err != nil {
			return err
		}
		return merge(t.fd)
	}
	mode := "755"
	if t.Writable {
		mode = "1777"
	}
	mount, err := newMount("tmpfs", map[string]string{"mode": mode})
	if err != nil {
		return err
	}
	defer mount.Close()
	return cmp.Or(f.noteOwn(mount), f.moveMount(int(mount.Fd()), t.Target, true))
}
