package squashfs

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"path"
	"strings"
	"time"

	"bobbin/adapters/fetch/internal/tree"
)

// mostLinkedBytes bounds the names that are kept for hard links. Past it, files are copied.
const mostLinkedBytes = 64 << 20

// Unpack writes a file system as a layer of an overlay. A directory that holds itself ends at the limit of a path's length.
func Unpack(w *tree.Writer, file io.ReaderAt) error {
	im, err := open(file)
	if err != nil {
		return err
	}
	u := &unpacker{image: im, w: w, linked: map[uint32]string{}}
	return u.place(".", im.Root)
}

type unpacker struct {
	*image
	w *tree.Writer
	// linked has the first name of each file that has several.
	linked      map[uint32]string
	linkedBytes int
	// skipped counts the entries that make no file, so that they too have a limit.
	skipped int64
}

func (u *unpacker) place(name string, reference uint64) error {
	n, err := u.inode(reference)
	if err != nil {
		return fmt.Errorf("%.300q: %w", name, err)
	}
	entry := tree.Entry{Name: name, Modified: time.Unix(int64(n.Modified), 0), Mode: tree.LayerMode(int64(n.Mode), n.Kind == directoryKind)}
	switch {
	case n.Kind == directoryKind:
		return u.placeDirectory(entry, n)
	case name == ".":
		return errCorrupt
	case n.Kind == fileKind:
		return u.placeFile(entry, n)
	case n.Kind == symlinkKind:
		return u.w.Symlink(entry, n.target)
	case n.Kind == fifoKind:
		return u.w.FIFO(entry)
	case n.Kind == socketKind: // to which nothing could connect
		u.skipped++
		return cmp.Or(u.w.CheckRoom(u.skipped, 0), u.w.Progress())
	case n.Kind == characterKind && n.device == 0:
		return u.w.Whiteout(name)
	default:
		return fmt.Errorf("%.300q: a resource cannot hold a device", name)
	}
}

func (u *unpacker) placeFile(entry tree.Entry, n *inode) error {
	if first, found := u.linked[n.Number]; found {
		return u.w.Link(entry, first)
	}
	if n.links > 1 && u.linkedBytes < mostLinkedBytes {
		u.linked[n.Number], u.linkedBytes = entry.Name, u.linkedBytes+len(entry.Name)
	}
	entry.Size, entry.Sparse = int64(min(n.size, math.MaxInt64)), n.hasHoles
	return u.w.File(entry, &content{im: u.image, file: n, at: n.start, left: n.size})
}

func (u *unpacker) placeDirectory(entry tree.Entry, n *inode) error {
	opaque, err := u.isOpaque(n)
	if err := cmp.Or(err, u.w.Dir(entry)); err != nil {
		return err
	}
	if opaque {
		if err := u.w.Opaque(entry.Name); err != nil {
			return err
		}
	}
	return u.list(n, func(name string, reference uint64) error { return u.place(path.Join(entry.Name, name), reference) })
}

// list visits a directory's entries, which come in runs whose inodes share a block.
func (im *image) list(dir *inode, visit func(name string, reference uint64) error) error {
	const impliedBytes, runBytes, entryBytes, longestName = 3, 12, 8, 256
	c := im.refer(im.DirectoryTable, dir.start<<16|uint64(dir.offset))
	for left := int64(dir.size) - impliedBytes; left > 0; left -= runBytes {
		var run struct{ More, Block, Number uint32 }
		if err := read(c, &run); err != nil {
			return err
		}
		for range int64(run.More) + 1 {
			var entry struct{ Offset, Number, Kind, More uint16 }
			entryErr := read(c, &entry)
			name, nameErr := c.text(uint32(entry.More)+1, longestName)
			if left -= entryBytes + int64(len(name)); cmp.Or(entryErr, nameErr) != nil || left < 0 {
				return errCorrupt
			}
			if name == "." || name == ".." || strings.Contains(name, "/") {
				return fmt.Errorf("%.300q: %w", name, tree.ErrOutside)
			}
			if err := visit(name, uint64(run.Block)<<16|uint64(entry.Offset)); err != nil {
				return err
			}
		}
	}
	return nil
}
