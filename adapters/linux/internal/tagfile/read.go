package tagfile

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"

	"golang.org/x/sys/unix"

	"bobbin/domain/tags"
)

// maxBytes has room for some 100,000 rules, and keeps a wrong path from filling the warden's memory.
const maxBytes = 8 << 20

// Read returns the mapping in a file, and the warnings about it.
func Read(file string) (tags.Mapping, []string, error) { return read(file).parse() }

type reading struct {
	file        string
	content     []byte
	openToWrite bool
	err         error
}

func read(name string) reading {
	r := reading{file: name}
	if err := r.load(); err != nil {
		r.err = fmt.Errorf("read the network tags: %w", err)
	}
	return r
}

func (r *reading) load() error {
	file, err := os.OpenFile(r.file, os.O_RDONLY|unix.O_NONBLOCK|unix.O_NOCTTY, 0) // a named pipe would block
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file", r.file)
	}
	r.openToWrite = info.Mode()&0o002 != 0
	if r.content, err = io.ReadAll(io.LimitReader(file, maxBytes+1)); len(r.content) > maxBytes {
		return fmt.Errorf("%s is larger than %d MiB", r.file, maxBytes>>20)
	}
	return err
}

func (r reading) parse() (tags.Mapping, []string, error) {
	if r.err != nil {
		return tags.Mapping{}, nil, r.err
	}
	mapping, warnings, err := tags.Parse(r.file, r.content)
	if r.openToWrite {
		warnings = append(warnings, r.file+": every account can write this file, and so choose its own tag")
	}
	return mapping, warnings, err
}

func (r reading) digest() [sha256.Size]byte {
	if r.err != nil {
		return sha256.Sum256([]byte(r.err.Error()))
	}
	return sha256.Sum256(r.content)
}

// stamp changes when the file does. That of a missing file is zero.
type stamp struct {
	device, inode uint64
	size, changed int64
}

func stampOf(file string) stamp {
	var s unix.Stat_t
	if unix.Stat(file, &s) != nil {
		return stamp{}
	}
	return stamp{device: s.Dev, inode: s.Ino, size: s.Size, changed: s.Ctim.Nano()}
}
