package tree

import (
	"cmp"
	"context"
	"io"
	"os"
	"sync"
)

// Growing is a file that can be read while another goroutine fills it. A read waits for its bytes.
type Growing struct {
	*io.SectionReader
	file    *growingFile
	filling context.Context
}

// Spool copies content to a file with no name, on the tree's disk but no part of the tree.
// If the size is negative, the file is whole when it returns.
func (w *Writer) Spool(content io.Reader, size int64) (*Growing, error) {
	const name = ".spool"
	if size < 0 {
		defer func(before int64) { w.used.Bytes = before }(w.used.Bytes)
	} else if err := cmp.Or(w.CheckRoom(0, size), w.room.expectBytes(size)); err != nil {
		return nil, err
	}
	file, err := create(w.root, name, w.modes.File)
	if err != nil {
		return nil, err
	}
	if err := w.root.Remove(name); err != nil {
		_ = file.Close()
		return nil, err
	}
	return w.grow(file, content, size)
}

// Keep is [Writer.Spool] for a file of the tree.
func (w *Writer) Keep(name string, content io.Reader, size int64) (kept *Growing, _ error) {
	err := w.addFile(Entry{Name: name, Size: size}, func(file *os.File) (err error) {
		if kept, err = w.grow(file, content, size); err == nil {
			w.onDisk += kept.Size()
		}
		return err
	})
	return kept, err
}

func (w *Writer) grow(file *os.File, content io.Reader, size int64) (*Growing, error) {
	f := &growingFile{File: file, changed: sync.NewCond(new(sync.Mutex))}
	filling, end := context.WithCancel(context.Background())
	fill := func(content io.Reader) {
		defer end()
		_, err := w.fill(f, content, false)
		f.change(func() { f.ended, f.failure = true, err })
	}
	if size >= 0 {
		go fill(content)
	} else {
		fill(&meter{content, w}) // which counts in the Writer, so it cannot run beside it
		if size = f.length; f.failure != nil {
			_ = file.Close()
			return nil, f.failure
		}
	}
	return &Growing{SectionReader: io.NewSectionReader(f, 0, size), file: f, filling: filling}, nil
}

// Filling ends when the file is whole, or has failed.
func (g *Growing) Filling() context.Context { return g.filling }

// Wait returns once the file is whole, or else why it is not.
func (g *Growing) Wait() error {
	<-g.filling.Done()
	return g.file.failure
}

// Close waits too. Its failure explains any that a reader has met, so it comes first.
func (g *Growing) Close() error { return cmp.Or(g.Wait(), plain(g.file.Close())) }

// growingFile is written from its start, in order.
type growingFile struct {
	*os.File
	changed *sync.Cond
	length  int64
	ended   bool
	failure error
}

func (f *growingFile) WriteAt(p []byte, offset int64) (int, error) {
	n, err := f.File.WriteAt(p, offset)
	f.change(func() { f.length += int64(n) })
	return n, err
}

func (f *growingFile) ReadAt(p []byte, offset int64) (int, error) {
	if err := f.await(offset + int64(len(p))); err != nil {
		return 0, err
	}
	return f.File.ReadAt(p, offset)
}

func (f *growingFile) change(apply func()) {
	f.changed.L.Lock()
	defer f.changed.L.Unlock()
	apply()
	f.changed.Broadcast()
}

func (f *growingFile) await(length int64) error {
	f.changed.L.Lock()
	defer f.changed.L.Unlock()
	for f.length < length && !f.ended {
		f.changed.Wait()
	}
	return f.failure
}
