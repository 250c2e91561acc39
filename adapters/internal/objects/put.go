package objects

import (
	"context"
	"crypto/rand"
	"io"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"

	"bobbin/adapters/internal/objects/bucket"
)

const (
	// smallBytes is what an upload may hold without drawing on partMemory. Most logs need no more.
	smallBytes = 128 << 10
	// S3 takes 10,000 parts. So their size doubles after each partsPerSize, from firstPartBytes to lastPartBytes.
	firstPartBytes, lastPartBytes, partsPerSize = 8 << 20, 32 << 20, 1000
	// cleanupPatience is how long the end of a failed upload may delay a cancellation.
	cleanupPatience = 5 * time.Second
)

// partMemory is shared by all of the process's uploads, of which there may be a hundred.
var partMemory = semaphore.NewWeighted(lastPartBytes)

// Put makes an object of what fill writes. The object is whole or absent, and after a failure one that had the key is unchanged.
func Put(ctx context.Context, b bucket.Bucket, target bucket.Target, fill func(io.Writer) error) error {
	target.Label += labelEnd + rand.Text()
	upload, err := b.Begin(target)
	if err != nil {
		return err
	}
	w := &partWriter{ctx: ctx, upload: upload}
	defer w.release()
	if err = fill(w); err == nil {
		err = w.failure
	}
	whole := err == nil
	if whole {
		if err = upload.Finish(ctx, w.part); err == nil {
			return nil
		}
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupPatience)
	defer cancel()
	if whole { // perhaps only the answer was lost, and the repeated request was refused
		if found, _ := b.Stat(ctx, target.Key); found.Label == target.Label {
			return nil
		}
	}
	upload.Abort(ctx)
	return err
}

// labelEnd parts the caller's label from the random text by which an upload knows its own object.
const labelEnd = "/"

// LabelOf returns the label that [Put] was given for an object.
func LabelOf(object bucket.Object) string {
	label, _, _ := strings.Cut(object.Label, labelEnd)
	return label
}

// partWriter holds one part, so that it can be sent again. It sends none until it knows that more follows.
type partWriter struct {
	ctx     context.Context
	upload  bucket.Upload
	part    []byte
	sent    int
	held    int // of partMemory
	failure error
}

func (w *partWriter) Write(p []byte) (written int, _ error) {
	for written < len(p) && w.failure == nil {
		if room := max(w.held, smallBytes) - len(w.part); room > 0 {
			piece := p[written:min(len(p), written+room)]
			w.part, written = append(w.part, piece...), written+len(piece)
		} else {
			w.failure = w.makeRoom()
		}
	}
	return written, w.failure
}

// makeRoom queues for memory again after each part, so that long uploads keep no others waiting.
func (w *partWriter) makeRoom() error {
	if w.held > 0 {
		if err := w.upload.Add(w.ctx, w.part); err != nil {
			return err
		}
		w.sent++
		w.release()
	}
	size := min(firstPartBytes<<min(w.sent/partsPerSize, 2), lastPartBytes)
	if partMemory.Acquire(w.ctx, int64(size)) != nil {
		return context.Cause(w.ctx)
	}
	w.held, w.part = size, append(make([]byte, 0, size), w.part...)
	return nil
}

func (w *partWriter) release() {
	partMemory.Release(int64(w.held))
	w.held, w.part = 0, nil
}
