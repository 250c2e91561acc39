package squashfs

import "cmp"

// The kinds of inode. Each has an extended form, whose number is higher by kinds.
const (
	directoryKind = iota + 1
	fileKind
	symlinkKind
	blockKind
	characterKind
	fifoKind
	socketKind

	kinds = socketKind
)

const (
	absent      = 0xffffffff
	longestLink = 4095
)

type inodeHeader struct {
	Kind, Mode, UID, GID uint16
	Modified, Number     uint32
}

// inode has what an inode's kind has, in either form.
type inode struct {
	inodeHeader
	links, xattrs uint32
	// start and size are those of a file's blocks, or of a directory's listing.
	start, size uint64
	// offset is within the first block of that listing, or within the file's fragment.
	offset, fragment uint32
	// blocks stands at the sizes of a file's blocks.
	blocks   *cursor
	hasHoles bool
	target   string
	device   uint32
}

func (im *image) inode(reference uint64) (*inode, error) {
	c, n := im.refer(im.InodeTable, reference), &inode{xattrs: absent}
	if err := read(c, &n.inodeHeader); err != nil {
		return nil, err
	}
	extended := n.Kind > kinds
	if extended {
		n.Kind -= kinds
	}
	switch n.Kind {
	case directoryKind:
		return n, n.readDirectory(c, extended)
	case fileKind:
		return n, n.readFile(c, extended)
	case symlinkKind:
		var link struct{ Links, Length uint32 }
		err := read(c, &link)
		target, failure := c.text(link.Length, longestLink)
		n.target = target
		return n, cmp.Or(err, failure)
	case blockKind, characterKind:
		var device struct{ Links, Number uint32 }
		err := read(c, &device)
		n.device = device.Number
		return n, err
	case fifoKind, socketKind:
		return n, nil
	default:
		return nil, errCorrupt
	}
}

func (n *inode) readDirectory(c *cursor, extended bool) error {
	if extended {
		var d struct {
			Links, Size, Start, Parent uint32
			Indexes, Offset            uint16
			Xattrs                     uint32
		}
		err := read(c, &d)
		n.start, n.size, n.offset, n.xattrs = uint64(d.Start), uint64(d.Size), uint32(d.Offset), d.Xattrs
		return err
	}
	var d struct {
		Start, Links uint32
		Size, Offset uint16
	}
	err := read(c, &d)
	n.start, n.size, n.offset = uint64(d.Start), uint64(d.Size), uint32(d.Offset)
	return err
}

func (n *inode) readFile(c *cursor, extended bool) error {
	n.blocks = c
	if extended {
		var f struct {
			Start, Size, Holes              uint64
			Links, Fragment, Offset, Xattrs uint32
		}
		err := read(c, &f)
		n.start, n.size, n.links, n.fragment, n.offset = f.Start, f.Size, f.Links, f.Fragment, f.Offset
		n.hasHoles = f.Holes > 0
		return err
	}
	var f struct{ Start, Fragment, Offset, Size uint32 }
	err := read(c, &f)
	n.start, n.size, n.fragment, n.offset = uint64(f.Start), uint64(f.Size), f.Fragment, f.Offset
	return err
}

// isOpaque reports whether a directory has the attribute trusted.overlay.opaque.
func (im *image) isOpaque(dir *inode) (bool, error) {
	const trusted, elsewhere, indexAt, rowBytes, mostAttributes = 1, 0x100, 16, 16, 1024
	if dir.xattrs == absent {
		return false, nil
	}
	var table uint64
	var list struct {
		Reference   uint64
		Count, Size uint32
	}
	row, err := im.row(im.XattrTable+indexAt, dir.xattrs, rowBytes)
	if cmp.Or(err, im.fixed(im.XattrTable, &table), read(row, &list)) != nil || list.Count > mostAttributes {
		return false, errCorrupt
	}
	c := im.refer(table, list.Reference)
	for range list.Count {
		var key struct{ Kind, Length uint16 }
		var length uint32
		keyErr := read(c, &key)
		name, nameErr := c.text(uint32(key.Length), 255)
		lengthErr := read(c, &length)
		value, valueErr := c.text(length, 64<<10)
		if err := cmp.Or(keyErr, nameErr, lengthErr, valueErr); err != nil {
			return false, err
		}
		if key.Kind&^elsewhere == trusted && name == "overlay.opaque" {
			return value == "y" || key.Kind&elsewhere != 0, nil
		}
	}
	return false, nil
}
