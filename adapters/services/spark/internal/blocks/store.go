package blocks

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"sync"

	"golang.org/x/sys/unix"

	"bobbin/adapters/services/internal/outputs"
	"bobbin/adapters/services/spark/internal/wire"
	"bobbin/domain"
	"bobbin/ports"
)

// Store shares descriptors and indexes among all connections.
type Store struct {
	source ports.AppFiles
	files  *outputs.Files
	pages  *outputs.Cache[pageKey, *page]
}

// NewStore keeps at most so many files open for later, and so many bytes of indexes.
func NewStore(source ports.AppFiles, openFiles int, indexBytes int64) *Store {
	return &Store{source: source, files: outputs.NewFiles(source, openFiles), pages: outputs.NewCache[pageKey, *page](indexBytes)}
}

// Extent is a block's bytes, which lay within the file a moment ago.
type Extent struct {
	// File is nil for a map that has written nothing.
	File         *outputs.File
	Offset, Size int64
}

// Release gives the file back.
func (x Extent) Release() {
	if x.File != nil {
		x.File.Release()
	}
}

// ErrAbsent is for a cached partition that is no longer there.
var ErrAbsent = errors.New("no such block")

// Open returns a block, for the caller to release. The block's own faults are [ErrAbsent] or a [wire.ExceptionError].
func (s *Store) Open(ctx context.Context, e *Executor, b wire.Block) (Extent, error) {
	if !b.Cached {
		return s.openOutput(ctx, e, b)
	}
	name := fmt.Sprintf("rdd_%d_%d", b.Shuffle, b.Map)
	file, now, err := s.openCurrent(ctx, e.file(name))
	if errors.Is(err, fs.ErrNotExist) {
		return Extent{}, ErrAbsent
	} else if err != nil {
		return Extent{}, e.unreadable(name, err)
	}
	return Extent{File: file, Size: now.size}, nil
}

// stamp tells a file from one that has taken its place, as when a map runs again.
type stamp struct {
	inode   uint64
	size    int64
	changed unix.Timespec
}

// openCurrent takes no shared descriptor whose file has been deleted or replaced.
func (s *Store) openCurrent(ctx context.Context, name ports.AppFile) (*outputs.File, stamp, error) {
	for range 2 {
		file, err := s.files.Open(ctx, name)
		if err != nil {
			return nil, stamp{}, err
		}
		var status unix.Stat_t
		if err = unix.Fstat(int(file.Fd()), &status); err == nil && status.Nlink > 0 {
			return file, stamp{inode: status.Ino, size: status.Size, changed: status.Ctim}, nil
		}
		s.files.Drop(name, file)
		file.Release()
		if err != nil {
			return nil, stamp{}, err
		}
	}
	return nil, stamp{}, fs.ErrNotExist
}

func isPassing(err error) bool {
	return domain.Shortage.Marks(err) || errors.Is(err, context.Canceled)
}

var removable = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(rdd_\d{1,10}_\d{1,10}|shuffle_\d{1,10}_\d{1,19}_0\.(data|index|checksum(\.[A-Z0-9]{1,16})?))$`)
})

// Remove reports whether there was such a file. It knows no names but those of blocks.
func (s *Store) Remove(ctx context.Context, e *Executor, name string) (bool, error) {
	if !removable().MatchString(name) {
		return false, nil
	}
	file := e.file(name)
	defer s.files.Forget(file) // or it would keep its room on the disk for a while
	return s.source.RemoveAppFile(ctx, file)
}
