package warden

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"time"

	"bobbin/adapters/linux/internal/safefs"
	"bobbin/domain"
	"bobbin/ports"
)

// maxLogEntries bounds the names that one listing looks at, and so the memory that a tenant can cost root.
const maxLogEntries = 100_000

// logTree is an application's directory on one log disk.
type logTree struct {
	safefs.Dir
	// owner is the tenant's uid, or the node's once the tree has been handed over.
	owner, node uint32
}

func (w *Warden) openLogTree(scope ports.LogScope, disk string) (logTree, error) {
	dir, err := w.disks.logs[disk].Sub(scope.App.String())
	if err != nil {
		return logTree{}, err
	}
	tree := logTree{Dir: dir, owner: w.config.Node.UID, node: w.config.Node.UID}
	owner, err := w.ownerToReadFor(dir, scope.Tenant)
	if err == nil {
		tree.owner = owner
	} else if !ownedBy(dir, tree.node) {
		dir.Close()
		return logTree{}, err
	}
	return tree, nil
}

// ownerToReadFor returns the owner of a tree if that is the tenant, and its uid has not gone to another submitter since.
func (w *Warden) ownerToReadFor(tree safefs.Dir, tenant domain.Tenant) (uint32, error) {
	owner, theirs := w.ownerIfTenants(tree, tenant)
	if !theirs || owner == 0 || tenant.UID != 0 && w.userOf(tenant.UID) != tenant.User {
		return 0, fmt.Errorf("%s belongs to uid %d, which does not run the work of %q", tree.Path(), owner, tenant.User)
	}
	return owner, nil
}

// check accepts a file in a container's directory. The node's files there were handed over,
// unless they have a name elsewhere too: then they may be anything of the node's.
func (t logTree) check(ctx context.Context, dir safefs.Dir, inode safefs.Inode) error {
	switch {
	case !inode.Regular || inode.UID != t.owner && inode.UID != t.node:
		return fmt.Errorf("not a regular file of uid %d", t.owner)
	case inode.UID == t.node && inode.Links > 1 && namesOf(ctx, dir, inode) < inode.Links:
		return errors.New("a hard link to a file outside the container's logs")
	default:
		return nil
	}
}

// namesOf counts a file's names in a directory. It gives up on a large one, where that would take quadratic time.
func namesOf(ctx context.Context, dir safefs.Dir, file safefs.Inode) (count uint64) {
	const mostEntries = 256
	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	seen := 0
	_ = dir.Each(ctx, func(name string) error { // a failure leaves the count short
		if seen++; seen > mostEntries {
			giveUp()
		} else if other, err := dir.Inode(name); err == nil && other.Number == file.Number {
			count++
		}
		return nil
	})
	return count
}

// newestName returns the last to be written of the names that match, among as many as a listing may have.
func newestName(ctx context.Context, dir safefs.Dir, matches func(string) bool) (newest string) {
	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	var written time.Time
	seen := 0
	_ = dir.Each(ctx, func(name string) error { // a failure leaves fewer to choose from
		if seen++; seen > maxLogEntries {
			giveUp()
		} else if matches(name) {
			if info, err := dir.Stat(name); err == nil && cmp.Or(info.ModTime().Compare(written), cmp.Compare(newest, name)) > 0 {
				newest, written = name, info.ModTime()
			}
		}
		return nil
	})
	return newest
}

// ListLogs implements [ports.Logs].
func (w *Warden) ListLogs(ctx context.Context, scope ports.LogScope) ([]ports.ContainerLogs, error) {
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	l := logListing{scope: scope, found: map[domain.ContainerID][]ports.LogFile{}, giveUp: giveUp}
	var errs []error
	for _, disk := range w.config.LogDirs {
		tree, err := w.openLogTree(scope, disk)
		if err == nil {
			err = l.addTree(ctx, tree, disk)
			tree.Close()
		}
		errs = append(errs, unlessMissing(err))
	}
	var all []ports.ContainerLogs
	for _, id := range slices.SortedFunc(maps.Keys(l.found), domain.ContainerID.Compare) {
		slices.SortStableFunc(l.found[id], func(a, b ports.LogFile) int { return cmp.Compare(a.Name, b.Name) })
		all = append(all, ports.ContainerLogs{Container: id, Files: l.found[id]})
	}
	return all, cmp.Or(context.Cause(ctx), errors.Join(errs...))
}

type logListing struct {
	scope   ports.LogScope
	found   map[domain.ContainerID][]ports.LogFile
	entries int
	giveUp  context.CancelCauseFunc
}

func (l *logListing) hasRoom() bool {
	if l.entries++; l.entries == maxLogEntries+1 {
		l.giveUp(fmt.Errorf("%s has more than %d log files and directories; the rest are left out", l.scope.App, maxLogEntries))
	}
	return l.entries <= maxLogEntries
}

func (l *logListing) addTree(ctx context.Context, tree logTree, disk string) error {
	add := func(name string) error {
		var id domain.ContainerID
		if l.hasRoom() && id.UnmarshalText([]byte(name)) == nil && id.App() == l.scope.App {
			return unlessMissing(l.addContainer(ctx, tree, disk, id))
		}
		return nil
	}
	if l.scope.Container != (domain.ContainerID{}) {
		return add(l.scope.Container.String())
	}
	return tree.Each(ctx, add)
}

func (l *logListing) addContainer(ctx context.Context, tree logTree, disk string, id domain.ContainerID) error {
	dir, err := tree.Within(id.String())
	if err != nil {
		return err
	}
	defer dir.Close()
	files := l.found[id]
	err = dir.Each(ctx, func(name string) error {
		inode, err := dir.Inode(name)
		if l.hasRoom() && err == nil && tree.check(ctx, dir, inode) == nil {
			files = append(files, ports.LogFile{Container: id, Disk: disk, Name: name, Size: inode.Size, Modified: inode.Modified})
		}
		return unlessMissing(err)
	})
	l.found[id] = files
	return err
}

// beside calls f with the directory that holds a log file.
func (w *Warden) beside(scope ports.LogScope, file ports.LogFile, f func(logTree, safefs.Dir) error) error {
	if err := w.grant.Log(scope.Tenant, file.Disk, file.Name); err != nil {
		return err
	}
	if file.Container.App() != scope.App {
		return fmt.Errorf("%s is no container of %s", file.Container, scope.App)
	}
	tree, err := w.openLogTree(scope, file.Disk)
	if err != nil {
		return err
	}
	defer tree.Close()
	dir, err := tree.Within(file.Container.String())
	if err != nil {
		return err
	}
	defer dir.Close()
	return f(tree, dir)
}

// OpenLog implements [ports.Logs].
func (w *Warden) OpenLog(ctx context.Context, scope ports.LogScope, file ports.LogFile) (opened *os.File, err error) {
	err = w.beside(scope, file, func(tree logTree, dir safefs.Dir) error {
		opened, err = dir.OpenIf(file.Name, func(inode safefs.Inode) error { return tree.check(ctx, dir, inode) })
		return err
	})
	return opened, err
}

// RemoveLog implements [ports.Logs].
func (w *Warden) RemoveLog(ctx context.Context, scope ports.LogScope, file ports.LogFile) (gone bool, err error) {
	err = w.beside(scope, file, func(tree logTree, dir safefs.Dir) error {
		inode, err := dir.Inode(file.Name)
		if err == nil && inode.Size == file.Size && inode.Modified.Equal(file.Modified) && tree.check(ctx, dir, inode) == nil {
			err = dir.Remove(file.Name)
			gone = err == nil
		}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return true, nil
	}
	return gone, err
}
