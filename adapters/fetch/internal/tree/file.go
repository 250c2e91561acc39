package tree

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"bobbin/domain"
)

const (
	bufferSize = 256 << 10
	holeSize   = 4 << 10
	// smallSize is the most that a file has which waits in memory for a scribe.
	smallSize = 64 << 10
)

var (
	buffers      = sync.Pool{New: func() any { return new([bufferSize]byte) }}
	smallBuffers = sync.Pool{New: func() any { return new([smallSize + 1]byte) }}
	zeros        [holeSize]byte
)

// File writes a regular file, and has read its content when it returns.
func (w *Writer) File(entry Entry, content io.Reader) error {
	if entry.Size < 0 {
		content = &meter{content, w}
	}
	return w.addFile(entry, func(file *os.File) error {
		if entry.Size >= 0 && entry.Size <= smallSize && !entry.Sparse {
			return w.handOverSmall(file, entry, content)
		}
		written, err := w.fill(file, content, entry.Sparse)
		w.onDisk += written
		return cmp.Or(err, stamp(file, entry.Modified), plain(file.Close()))
	})
}

// FileLater makes a regular file of a known size. Another goroutine reads its content, at some time before [Writer.Flush] returns.
func (w *Writer) FileLater(entry Entry, content io.Reader) error {
	return w.addFile(entry, func(file *os.File) error {
		w.handOver(file, entry, func() error {
			_, err := w.fill(file, content, false)
			return err
		})
		return nil
	})
}

// Flush returns once every file is whole, or else the failure of the first that is not.
func (w *Writer) Flush() error { return w.scribes.wait() }

// addFile gives a new, empty file to finish, which must see that it is closed.
func (w *Writer) addFile(entry Entry, finish func(*os.File) error) error {
	return w.add(entry, func(parent *os.Root, base string) error {
		if err := w.scribes.check(); err != nil {
			return err
		}
		if !entry.Sparse {
			if err := w.room.expectBytes(entry.Size); err != nil {
				return err
			}
		}
		file, err := create(parent, base, cmp.Or(entry.Mode, w.modes.File))
		if err != nil {
			return err
		}
		return finish(file)
	})
}

func (w *Writer) handOver(file *os.File, entry Entry, fill func() error) {
	w.onDisk += entry.Size
	w.scribes.take(draft{name: entry.Name, size: entry.Size, modified: entry.Modified, file: file, fill: fill})
}

// handOverSmall reads a small file to its end, and leaves the rest to the scribes.
func (w *Writer) handOverSmall(file *os.File, entry Entry, content io.Reader) error {
	buffer := smallBuffers.Get().(*[smallSize + 1]byte)
	length, err := readFull(content, buffer[:])
	if !errors.Is(err, io.EOF) {
		_ = file.Close()
		return cmp.Or(err, errors.New("it is longer than its header says"))
	}
	w.room.took(domain.Bulk{Bytes: int64(length)})
	w.handOver(file, entry, func() error {
		defer smallBuffers.Put(buffer)
		_, err := file.WriteAt(buffer[:length], 0)
		return plain(err)
	})
	return nil
}

// readFull keeps the reader's own error. After [io.ReadFull], a stream that is cut looks like one that has ended.
func readFull(content io.Reader, buffer []byte) (length int, err error) {
	for err == nil && length < len(buffer) {
		var more int
		more, err = content.Read(buffer[length:])
		length += more
	}
	return length, err
}

// stamp spares an open file the walk that its name would cost.
func stamp(file *os.File, modified time.Time) error {
	if modified.IsZero() {
		return nil
	}
	times := [2]unix.Timespec{{Nsec: unix.UTIME_OMIT}, {Sec: modified.Unix(), Nsec: int64(modified.Nanosecond())}}
	if _, _, errno := unix.Syscall6(unix.SYS_UTIMENSAT, file.Fd(), 0, uintptr(unsafe.Pointer(&times)), 0, 0, 0); errno != 0 { //nolint:gosec // no wrapper takes a descriptor alone
		return errno
	}
	return nil
}

// FIFO writes a named pipe. It gets the tree's mode for files, so nobody may write to it.
func (w *Writer) FIFO(entry Entry) error {
	return w.add(entry, func(parent *os.Root, base string) error {
		dir, err := parent.Open(".")
		if err != nil {
			return err
		}
		defer func() { _ = dir.Close() }()
		if err := unix.Mkfifoat(int(dir.Fd()), base, uint32(w.modes.File)); err != nil {
			return err
		}
		return cmp.Or(parent.Chmod(base, w.modes.File), setModified(parent, base, entry.Modified))
	})
}

// Skip reads content that is not to be written. It counts against the limits, since it is as much work.
func (w *Writer) Skip(content io.Reader) error {
	for metered := (&meter{content, w}); ; {
		if _, err := io.CopyN(io.Discard, metered, bufferSize); errors.Is(err, io.EOF) {
			return nil
		} else if err := cmp.Or(err, w.progress()); err != nil {
			return err
		}
	}
}

// meter counts content of unknown length against the limits.
type meter struct {
	content io.Reader
	w       *Writer
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.content.Read(p)
	if err := m.w.CheckRoom(0, int64(n)); err != nil {
		return 0, err
	}
	m.w.used.Bytes += int64(n)
	return n, err
}

func create(parent *os.Root, base string, mode os.FileMode) (*os.File, error) {
	// O_NONBLOCK means nothing to a regular file, and saves the runtime from setting and clearing it.
	file, err := parent.OpenFile(base, os.O_RDWR|os.O_CREATE|os.O_EXCL|syscall.O_NONBLOCK, mode)
	if err != nil {
		return nil, plain(err)
	}
	if err := file.Chmod(mode); err != nil {
		_ = file.Close()
		return nil, plain(err)
	}
	return file, nil
}

type fillable interface {
	io.WriterAt
	Truncate(size int64) error
}

// fill copies content to file, and returns how much of it is not in holes. Several goroutines call it.
func (w *Writer) fill(file fillable, content io.Reader, sparse bool) (int64, error) {
	buffer := buffers.Get().(*[bufferSize]byte)
	defer buffers.Put(buffer)
	write := file.WriteAt
	if sparse {
		write = func(p []byte, offset int64) (int, error) { return writeAroundZeros(file, p, offset) }
	}
	var length, written int64
	for {
		n, readErr := readFull(content, buffer[:])
		if err := w.room.expectBytes(int64(n)); err != nil {
			return written, err
		}
		stored, err := write(buffer[:n], length)
		w.room.took(domain.Bulk{Bytes: int64(stored)})
		length += int64(n)
		written += int64(stored)
		if errors.Is(readErr, io.EOF) && err == nil {
			break
		}
		if err := cmp.Or(plain(err), readErr, w.progress()); err != nil {
			return written, err
		}
	}
	if written < length {
		return written, plain(file.Truncate(length))
	}
	return written, nil
}

func writeAroundZeros(file io.WriterAt, p []byte, offset int64) (int, error) {
	written := 0
	for block := range slices.Chunk(p, holeSize) {
		if !bytes.Equal(block, zeros[:len(block)]) {
			if _, err := file.WriteAt(block, offset); err != nil {
				return written, err
			}
			written += len(block)
		}
		offset += int64(len(block))
	}
	return written, nil
}
