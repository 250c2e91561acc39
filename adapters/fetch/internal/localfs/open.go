package localfs

import (
	"context"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"

	"bobbin/adapters/fetch/internal/source"
)

// opener opens the paths of one request.
type opener struct {
	public   bool
	openFile func(name string) (*os.File, error)
}

// openUnlessCancelled abandons an open that hangs, as one on a dead mount does.
func (o opener) openUnlessCancelled(ctx context.Context, name string) (*os.File, fs.FileInfo, error) {
	type result struct {
		file *os.File
		info fs.FileInfo
		err  error
	}
	done := make(chan result)
	go func() {
		file, info, err := o.open(name)
		select {
		case done <- result{file, info, err}:
		case <-ctx.Done():
			if err == nil {
				_ = file.Close()
			}
		}
	}()
	select {
	case r := <-done:
		return r.file, r.info, r.err
	case <-ctx.Done():
		return nil, nil, context.Cause(ctx)
	}
}

func (o opener) open(name string) (*os.File, fs.FileInfo, error) {
	var checked *handle
	if o.public {
		var err error
		if checked, err = resolvePublic(name); err != nil {
			return nil, nil, err
		}
		// While it is held, no other file can take its inode number.
		defer checked.close()
	}
	file, err := o.openFile(name)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err == nil {
		err = source.CheckKind(info)
	}
	if err == nil && o.public && !os.SameFile(info, checked.info) {
		err = source.ErrChanged
	}
	if err != nil {
		_ = file.Close()
		return nil, nil, err
	}
	return file, info, nil
}

// openOwn opens a path with this process's rights. It looks first, because
// merely opening a device can have effects.
func openOwn(name string) (*os.File, error) {
	info, err := os.Stat(name)
	if err != nil {
		return nil, err
	}
	if err := source.CheckKind(info); err != nil {
		return nil, err
	}
	return os.OpenFile(name, os.O_RDONLY|unix.O_NONBLOCK|unix.O_NOCTTY, 0)
}
