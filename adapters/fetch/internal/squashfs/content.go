package squashfs

import (
	"cmp"
	"io"
)

// content reads a file's blocks, and then its end, which may share a block with others'.
type content struct {
	im      *image
	file    *inode
	at      uint64
	left    uint64
	pending []byte
}

func (c *content) Read(p []byte) (n int, err error) {
	if len(c.pending) == 0 {
		if c.left == 0 {
			return 0, io.EOF
		}
		if c.pending, err = c.next(); err != nil {
			return 0, err
		}
		c.left -= uint64(len(c.pending))
	}
	n = copy(p, c.pending)
	c.pending = c.pending[n:]
	return n, nil
}

func (c *content) next() ([]byte, error) {
	wanted := min(c.left, uint64(c.im.BlockSize))
	if wanted < uint64(c.im.BlockSize) && c.file.fragment != absent {
		block, err := c.im.fragmentBlock(c.file.fragment)
		if from := uint64(c.file.offset); err == nil && from+wanted <= uint64(len(block)) {
			return block[from : from+wanted], nil
		}
		return nil, errCorrupt
	}
	var size uint32
	if err := read(c.file.blocks, &size); err != nil || size == 0 { // a hole
		return make([]byte, wanted), err
	}
	block, err := c.im.data(c.at, size)
	if c.at += storedBytes(size); err != nil || uint64(len(block)) != wanted {
		return nil, errCorrupt
	}
	return block, nil
}

func (im *image) fragmentBlock(index uint32) ([]byte, error) {
	const rowBytes = 16
	if im.fragment.content != nil && im.fragment.index == index {
		return im.fragment.content, nil
	}
	var entry struct {
		Start uint64
		Size  uint32
	}
	row, err := im.row(im.FragmentTable, index, rowBytes)
	if err := cmp.Or(err, read(row, &entry)); err != nil {
		return nil, err
	}
	im.fragment.index = index
	im.fragment.content, err = im.data(entry.Start, entry.Size)
	return im.fragment.content, err
}
