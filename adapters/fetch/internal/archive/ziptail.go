package archive

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"io"
	"slices"

	"bobbin/adapters/fetch/internal/source"
	"bobbin/adapters/fetch/internal/tree"
)

const (
	// A zip below leastForTail has come before a second request would pay.
	leastForTail = 8 << 20
	// shortestTail has the end record, and the index of about 2,000 entries.
	shortestTail = 256 << 10
	// A tail is downloaded twice and held in memory, so it is at most longestTail and a share of the file.
	longestTail = 64 << 20
	tailShare   = 4
)

// tail reads a zip's index ahead of the download, so that entries can be inflated as they come.
// Where it cannot, it waits for the download.
type tail struct {
	file  *tree.Growing
	from  source.Reopen // or nil
	ahead []byte        // the file's last bytes
}

func (t *tail) start() int64 { return t.file.Size() - int64(len(t.ahead)) }

// ReadAt is for one goroutine until [tail.settle].
func (t *tail) ReadAt(p []byte, offset int64) (int, error) {
	if offset < t.start() && !t.extend(offset) {
		return t.file.ReadAt(p, offset)
	}
	return bytes.NewReader(t.ahead).ReadAt(p, offset-t.start())
}

// extend drops its failures, since the download brings the same bytes or fails itself.
func (t *tail) extend(offset int64) bool {
	size, ctx := t.file.Size(), t.file.Filling()
	offset = min(offset, size-shortestTail)
	if t.from == nil || ctx.Err() != nil || size < leastForTail || offset < size-min(size/tailShare, longestTail) {
		return false
	}
	rest, err := t.from(ctx, offset)
	if err != nil {
		return false
	}
	defer func() { _ = rest.Close() }()
	missing := make([]byte, t.start()-offset)
	if _, err := io.ReadFull(rest, missing); err != nil {
		return false
	}
	_, _ = io.CopyN(io.Discard, rest, int64(len(t.ahead))+1) // servers log a connection that is cut short
	t.ahead = slices.Concat(missing, t.ahead)
	return true
}

// settle ends the reading ahead.
func (t *tail) settle() { t.from = nil }

// verify waits for the download, whose digest and checksum must speak for all that was unpacked.
func (t *tail) verify() error {
	sum := sha256.New()
	_, err := io.Copy(sum, io.NewSectionReader(t.file, t.start(), int64(len(t.ahead))))
	if err == nil && [sha256.Size]byte(sum.Sum(nil)) != sha256.Sum256(t.ahead) {
		err = source.ErrChanged
	}
	return cmp.Or(t.file.Wait(), err)
}
