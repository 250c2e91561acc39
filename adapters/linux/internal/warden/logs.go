package warden

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"time"

	"bobbin/adapters/linux/internal/safefs"
	"bobbin/domain"
	"bobbin/ports"
)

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
	if err != nil && scope.Whole && scope.Tenant.UID == 0 {
		owner, err = w.ownerAwaitingScrub(dir, err)
	}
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

// ownerAwaitingScrub returns the pool uid that still has a finished application's logs, after a hand-over that failed.
// They are the application's all the same, since no later tenant of the uid can reach them.
func (w *Warden) ownerAwaitingScrub(tree safefs.Dir, otherwise error) (uint32, error) {
	if owner, err := tree.OwnerOf("."); err == nil && w.isLeasable(owner) {
		return owner, nil
	}
	return 0, otherwise
}

// check accepts a file in a container's directory. The node's files there were handed over,
// unless they have a name elsewhere too: then they may be anything of the node's.
func (t logTree) check(ctx context.Context, dir safefs.Dir, inode safefs.Inode) error {
	switch {
	case !inode.Regular || inode.UID != t.owner && inode.UID != t.node:
		return fmt.Errorf("not a regular file of uid %d", t.owner)
	case inode.UID == t.node && inode.Links > 1 && namesOf(ctx, dir, inode) < inode.Links:
		return errors.New("a hard link to a file in another directory")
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

// beside calls f with the directory that holds a log file, and its name there.
func (w *Warden) beside(scope ports.LogScope, file ports.LogFile, f func(tree logTree, dir safefs.Dir, name string) error) error {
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
	dir, err := tree.Within(path.Join(file.Container.String(), path.Dir(file.Name)))
	if err != nil {
		return err
	}
	defer dir.Close()
	return f(tree, dir, path.Base(file.Name))
}

// OpenLog implements [ports.Logs].
func (w *Warden) OpenLog(ctx context.Context, scope ports.LogScope, file ports.LogFile) (opened *os.File, err error) {
	err = w.beside(scope, file, func(tree logTree, dir safefs.Dir, name string) error {
		opened, err = dir.OpenIf(name, func(inode safefs.Inode) error { return tree.check(ctx, dir, inode) })
		return err
	})
	if isBarred(err) {
		err = &ports.HopelessError{Err: err}
	}
	return opened, err
}

// RemoveLog implements [ports.Logs].
func (w *Warden) RemoveLog(ctx context.Context, scope ports.LogScope, file ports.LogFile) (gone bool, err error) {
	err = w.beside(scope, file, func(tree logTree, dir safefs.Dir, name string) error {
		opened, err := dir.OpenIf(name, func(inode safefs.Inode) error { return tree.check(ctx, dir, inode) })
		if err != nil {
			return err
		}
		defer opened.Close()
		if safefs.IsBeingWritten(opened) { // what came next would go to a file without a name
			return nil
		}
		inode, err := dir.Inode(name)
		if err == nil && inode.Size == file.Size && inode.Modified.Equal(file.Modified) {
			err = dir.Remove(name)
			gone = err == nil
		}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return true, nil
	}
	return gone, err
}
