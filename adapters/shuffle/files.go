package shuffle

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

// openFiles shares descriptors among requests. Asking the warden for one costs more than sending a small partition.
type openFiles struct {
	outputs ports.MapOutputs
	most    int

	mutex sync.Mutex
	kept  map[ports.MapOutput]*sharedFile
}

// sharedFile is read only at explicit offsets.
type sharedFile struct {
	*os.File
	// users counts the requests, and the keeping too.
	users atomic.Int32
}

func (f *sharedFile) release() {
	if f.users.Add(-1) == 0 {
		f.Close()
	}
}

// open returns a file for the caller to release.
func (o *openFiles) open(ctx context.Context, output ports.MapOutput) (*sharedFile, error) {
	if file := o.share(output); file != nil {
		return file, nil
	}
	opened, err := o.outputs.OpenMapOutput(ctx, output)
	if err != nil {
		return nil, err
	}
	file := &sharedFile{File: opened}
	file.users.Add(1)
	o.keep(output, file)
	return file, nil
}

func (o *openFiles) share(output ports.MapOutput) *sharedFile {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	file := o.kept[output]
	if file != nil {
		file.users.Add(1)
	}
	return file
}

func (o *openFiles) keep(output ports.MapOutput, file *sharedFile) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.kept[output] == nil && len(o.kept) < o.most {
		output.Map = strings.Clone(output.Map) // or it would pin the whole request
		o.kept[output] = file
		file.users.Add(1)
		time.AfterFunc(keepOpenFor, func() { o.drop(output, file) })
	}
}

// drop stops keeping a file, if it is still kept.
func (o *openFiles) drop(output ports.MapOutput, file *sharedFile) {
	o.mutex.Lock()
	kept := o.kept[output] == file
	if kept {
		delete(o.kept, output)
	}
	o.mutex.Unlock()
	if kept {
		file.release() // the last close of a large deleted file is slow
	}
}
