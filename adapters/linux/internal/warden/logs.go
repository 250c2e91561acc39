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

// mostNeighbours bounds the search for a file's other names, which would otherwise take quadratic time.
const mostNeighbours = 256

// check accepts a file in the tree. The node's files there were handed over, unless they have a name outside it: then
// they may be anything of the node's. Whoever has put a public file there could read it, and so gains nothing.
func (t logTree) check(ctx context.Context, dir safefs.Dir, inode safefs.Inode) error {
	hasAllNames := func(tree safefs.Dir) bool { return tree.CountNames(ctx, inode, mostNeighbours) >= inode.Links }
	switch {
	case inode.Regular && inode.Public:
		return nil
	case !inode.Regular || inode.UID != t.owner && inode.UID != t.node:
		return fmt.Errorf("not a regular file of uid %d, nor one that all may read", t.owner)
	case inode.UID == t.node && inode.Links > 1 && !hasAllNames(dir) && !hasAllNames(t.Dir):
		return errors.New("a hard link to a file outside the application's logs")
	default:
		return nil
	}
}

// newestName returns the last to be written of the names that match, among as many as a listing may have.
func newestName(ctx context.Context, dir safefs.Dir, matches func(string) bool) (newest string) {
	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	var written time.Time
	seen := 0
	_ = dir.Each(ctx, func(name string) error { // a failure leaves fewer to choose from
		seen++
		if seen > maxLogEntries {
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

// beside calls f with the directory that holds a log file, and the file, which f must close.
func beside[T any](ctx context.Context, w *Warden, scope ports.LogScope, file ports.LogFile, f func(dir safefs.Dir, opened *os.File) (T, error)) (none T, _ error) {
	return readFrom(ctx, w.disks.hangs, file.Disk, func() (T, error) {
		tree, err := w.openLogTree(scope, file.Disk)
		if err != nil {
			return none, err
		}
		defer tree.Close()
		dir, err := tree.Within(path.Dir(file.Path()))
		if err != nil {
			return none, err
		}
		defer dir.Close()
		opened, err := dir.OpenIf(path.Base(file.Name), func(inode safefs.Inode) error { return tree.check(ctx, dir, inode) })
		if err != nil {
			return none, err
		}
		return f(dir, opened)
	})
}

// OpenLog implements [ports.Logs].
func (w *Warden) OpenLog(ctx context.Context, scope ports.LogScope, file ports.LogFile) (*os.File, error) {
	opened, err := beside(ctx, w, scope, file, func(_ safefs.Dir, opened *os.File) (*os.File, error) { return opened, nil })
	if isBarred(err) {
		err = domain.Hopeless.Mark(err)
	}
	return opened, err
}

// RemoveLog implements [ports.Logs].
func (w *Warden) RemoveLog(ctx context.Context, scope ports.LogScope, file ports.LogFile) (bool, error) {
	gone, err := beside(ctx, w, scope, file, func(dir safefs.Dir, opened *os.File) (bool, error) {
		defer opened.Close()
		if safefs.IsBeingWritten(opened) { // what came next would go to a file without a name
			return false, nil
		}
		name := path.Base(file.Name)
		inode, err := dir.Inode(name)
		if err != nil || inode.Size != file.Size || !inode.Modified.Equal(file.Modified) {
			return false, err
		}
		err = dir.Remove(name)
		return err == nil, err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return true, nil
	}
	return gone, err
}
