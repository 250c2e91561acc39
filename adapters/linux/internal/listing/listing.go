// Package listing describes a working directory in the form of Hadoop's directory.info, without running a program.
//
// Its caller is root and the tree is a tenant's, so it follows only the links that the node has made.
package listing

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"bobbin/adapters/linux/internal/safefs"
	"bobbin/domain/inert"
)

const (
	depth       = 5
	mostEntries = 20_000
	// mostLinks bounds those that the caller must look up.
	mostLinks = 1000
)

// Follow opens the directory that holds a link's target. It reports false for a link that is not to be followed.
type Follow func(target string) (parent safefs.Dir, ok bool)

// Listing is a walk of a tree.
type Listing struct {
	follow   Follow
	top, all bytes.Buffer
	links    []link
	room     int
}

// link is one that has not been followed.
type link struct{ path, line string }

// Of walks a tree. It leaves out what cannot be read, and stops when ctx ends.
func Of(ctx context.Context, dir safefs.Dir, follow Follow) *Listing {
	l := &Listing{follow: follow, room: mostEntries}
	l.add(ctx, dir, ".", ".", 0)
	if l.room <= 0 || ctx.Err() != nil {
		l.all.WriteString("The rest is left out, since there is too much.\n")
	}
	return l
}

func (l *Listing) add(ctx context.Context, parent safefs.Dir, name, shown string, level int) {
	stat, err := parent.Lstat(name)
	if err != nil || l.room <= 0 || ctx.Err() != nil {
		return
	}
	l.room--
	target := ""
	if stat.Mode&unix.S_IFMT == unix.S_IFLNK {
		target, _ = parent.Readlink(name)
	}
	if level == 1 {
		l.top.WriteString(describe(&stat, name, target))
	}
	if holder, ok := l.follow(target); ok {
		defer holder.Close()
		if found, err := holder.Lstat(path.Base(target)); err == nil {
			parent, name, stat, target = holder, path.Base(target), found, ""
		}
	}
	line := fmt.Sprintf("%9d %6d %s", stat.Ino, stat.Blocks/2, describe(&stat, shown, target))
	l.all.WriteString(line)
	if target != "" && len(l.links) < mostLinks {
		l.links = append(l.links, link{path: shown, line: line})
	}
	if stat.Mode&unix.S_IFMT == unix.S_IFDIR && level < depth {
		l.addChildren(ctx, parent, name, shown, level+1)
	}
}

func (l *Listing) addChildren(ctx context.Context, parent safefs.Dir, name, shown string, level int) {
	dir, err := parent.Within(name)
	if err != nil {
		return
	}
	defer dir.Close()
	children, _ := dir.File().Readdirnames(mostEntries)
	slices.Sort(children)
	for _, child := range children {
		l.add(ctx, dir, child, shown+"/"+child, level)
	}
}

var kinds = map[uint32]string{unix.S_IFREG: "-", unix.S_IFDIR: "d", unix.S_IFLNK: "l", unix.S_IFIFO: "p", unix.S_IFSOCK: "s", unix.S_IFCHR: "c", unix.S_IFBLK: "b"}

// describe writes a line of "ls -ln".
func describe(stat *unix.Stat_t, name, target string) string {
	if target != "" {
		name += " -> " + target
	}
	mode := kinds[stat.Mode&unix.S_IFMT] + fs.FileMode(stat.Mode).Perm().String()[1:]
	modified := time.Unix(stat.Mtim.Unix()).Format("Jan _2 15:04")
	return fmt.Sprintf("%s %3d %d %d %9d %s %s\n", mode, stat.Nlink, stat.Uid, stat.Gid, stat.Size, modified, inert.Line(name))
}

// Text has Hadoop's three parts. For the last it asks about each link that was not followed, by its path from the tree's top.
func (l *Listing) Text(isBroken func(path string) bool) []byte {
	text := fmt.Appendf(nil, "ls -l:\n%sfind -L . -maxdepth %d -ls:\n%sbroken symlinks(find -L . -maxdepth %[2]d -type l -ls):\n", &l.top, depth, &l.all)
	for _, link := range l.links {
		if isBroken(link.path) {
			text = append(text, link.line...)
		}
	}
	return text
}
