package safefs

import (
	"context"
	"path"
)

// Sift is [Dir.RemoveAll] but for the regular files that spare chooses, and the directories above them.
// Spare gets each one's directory, its path from the entry, and its inode. What lies too deep to walk stays too.
func (d Dir) Sift(ctx context.Context, name string, spare func(dir Dir, path string, inode Inode) bool) error {
	var sift func(parent Dir, name, at string, depth int) error
	sift = func(parent Dir, name, at string, depth int) error {
		inode, err := parent.Inode(name)
		switch {
		case err != nil, depth > maxDepth+1, inode.Regular && spare(parent, at, inode):
			return unlessGone(err)
		case !inode.Directory:
			return parent.Remove(name)
		}
		dir, err := parent.enter(name)
		if err != nil {
			return unlessGone(err)
		}
		defer parent.Prune(name)
		defer dir.Close()
		return dir.each(ctx, func(child string) error { return sift(dir, child, path.Join(at, child), depth+1) })
	}
	return sift(d, name, "", 0)
}

// CountNames counts a file's names in a tree, among so many of its entries. A failure leaves the count short.
func (d Dir) CountNames(ctx context.Context, file Inode, mostEntries int) (count uint64) {
	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	_ = d.walk(ctx, ".", 0, func(dir Dir, name string) {
		mostEntries--
		if mostEntries < 0 || count == file.Links {
			giveUp()
		} else if other, err := dir.Inode(name); err == nil && other.Number == file.Number {
			count++
		}
	})
	return count
}
