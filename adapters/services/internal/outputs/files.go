// Package outputs keeps applications' files open, and what has been read of them, for the services that send them.
package outputs

import (
	"context"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"bobbin/ports"
)

// keepOpenFor is short, since a file that has been deleted takes room on its disk until it is closed.
const keepOpenFor = 10 * time.Second

// Files shares descriptors among requests. Asking the warden for one costs more than sending a small partition.
type Files struct {
	outputs ports.AppFiles
	most    int

	mutex sync.Mutex
	kept  map[ports.AppFile]*File
}

// NewFiles returns one that keeps so many open.
func NewFiles(from ports.AppFiles, most int) *Files {
	return &Files{outputs: from, most: most, kept: map[ports.AppFile]*File{}}
}

// File is read only at explicit offsets.
type File struct {
	*os.File
	// users counts the requests, and the keeping too.
	users atomic.Int32
}

// Release ends one use.
func (f *File) Release() {
	if f.users.Add(-1) == 0 {
		f.Close()
	}
}

// Open returns a file for the caller to release.
func (o *Files) Open(ctx context.Context, output ports.AppFile) (*File, error) {
	if file := o.share(output); file != nil {
		return file, nil
	}
	opened, err := o.outputs.OpenAppFile(ctx, output)
	if err != nil {
		return nil, err
	}
	file := &File{File: opened}
	file.users.Add(1)
	o.keep(output, file)
	return file, nil
}

func (o *Files) share(output ports.AppFile) *File {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	file := o.kept[output]
	if file != nil {
		file.users.Add(1)
	}
	return file
}

func (o *Files) keep(output ports.AppFile, file *File) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.kept[output] == nil && len(o.kept) < o.most {
		output.Path = strings.Clone(output.Path) // or it could pin a whole request
		o.kept[output] = file
		file.users.Add(1)
		time.AfterFunc(keepOpenFor, func() { o.Drop(output, file) })
	}
}

// Drop stops keeping a file, if it is still kept.
func (o *Files) Drop(output ports.AppFile, file *File) {
	o.mutex.Lock()
	kept := o.kept[output] == file
	if kept {
		delete(o.kept, output)
	}
	o.mutex.Unlock()
	if kept {
		file.Release() // the last close of a large deleted file is slow
	}
}

// Forget stops keeping whichever file has a name.
func (o *Files) Forget(output ports.AppFile) {
	if file := o.share(output); file != nil {
		o.Drop(output, file)
		file.Release()
	}
}
