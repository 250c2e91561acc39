// Package localfs reads file: URLs.
package localfs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/user"
	"path"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"bobbin/adapters/fetch/internal/source"
)

// Scheme is the scheme of this host's files.
type Scheme struct{}

// Open implements [source.Scheme].
func (Scheme) Open(ctx context.Context, request source.Request) (source.Node, error) {
	if request.Authority != "" && !strings.EqualFold(request.Authority, "localhost") {
		return nil, fmt.Errorf("a file: URL cannot name the host %q", request.Authority)
	}
	if !path.IsAbs(request.Path) {
		return nil, errors.New("a file: URL needs an absolute path")
	}
	o := opener{public: request.Public, openFile: request.OpenLocal}
	if o.openFile == nil {
		o.openFile = openOwn
	}
	open := func(name string) (*os.File, fs.FileInfo, error) { return o.openUnlessCancelled(ctx, name) }
	return newNode(open, path.Clean(request.Path), nil)
}

type openFunc func(name string) (*os.File, fs.FileInfo, error)

type node struct {
	open   openFunc
	path   string
	parent *node
	file   *os.File
	info   fs.FileInfo
	begun  bool
	crc    *crcFile // nil if there is none, or nothing is left to check
}

func newNode(open openFunc, name string, parent *node) (source.Node, error) {
	file, info, err := open(name)
	if err != nil {
		return nil, withoutPath(err)
	}
	n := &node{open: open, path: name, parent: parent, file: file, info: info}
	for above := parent; above != nil; above = above.parent {
		if os.SameFile(above.info, info) {
			n.Close()
			return nil, fmt.Errorf("a loop of links leads back to %q", above.path)
		}
	}
	return n, nil
}

func (n *node) Info() fs.FileInfo { return n.info }

func (n *node) Owner() string {
	stat, ok := n.info.Sys().(*syscall.Stat_t)
	if !ok {
		return ""
	}
	account, err := user.LookupId(strconv.FormatUint(uint64(stat.Uid), 10))
	if err != nil {
		return ""
	}
	return account.Username
}

func (n *node) Reachable() bool {
	reached, err := resolvePublic(n.path)
	if err != nil {
		return false
	}
	defer reached.close()
	return os.SameFile(reached.info, n.info)
}

func (n *node) Read(p []byte) (int, error) {
	if !n.begun {
		n.begun, n.crc = true, openCRC(n.open, n.path)
	}
	count, err := n.read(p)
	atEnd := errors.Is(err, io.EOF)
	if n.crc != nil && (err == nil || atEnd) {
		err = cmp.Or(n.crc.check(p[:count], atEnd), err)
		if atEnd {
			n.dropCRC()
		}
	}
	return count, err
}

func (n *node) dropCRC() {
	if n.crc != nil {
		n.crc.close()
		n.crc = nil
	}
}

func (n *node) read(p []byte) (int, error) {
	count, err := n.file.Read(p)
	if !errors.Is(err, io.EOF) {
		return count, err
	}
	now, err := n.file.Stat()
	if err != nil {
		return count, err
	}
	if !now.ModTime().Equal(n.info.ModTime()) {
		return count, source.ErrChanged
	}
	return count, io.EOF
}

func (n *node) From(_ context.Context, offset int64) (io.ReadCloser, error) {
	return io.NopCloser(io.NewSectionReader(n.file, offset, n.info.Size()-offset)), nil
}

func (n *node) List() ([]string, error) {
	names, err := n.file.Readdirnames(0)
	slices.Sort(names)
	return names, err
}

func (n *node) Child(name string) (source.Node, error) {
	child, err := newNode(n.open, path.Join(n.path, name), n)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, source.ErrDangling
	}
	return child, err
}

func (n *node) Close() {
	n.dropCRC()
	_ = n.file.Close()
}

// withoutPath drops the system call and path, which the caller's message already implies.
func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
