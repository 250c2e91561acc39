package aggregator

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"bobbin/adapters/internal/dfs"
	"bobbin/adapters/internal/filestore"
	"bobbin/adapters/internal/fsconf"
)

const (
	rootMode = 0o777 | fs.ModeSticky
	dirMode  = 0o770
	fileMode = 0o640
)

// deposit returns where the file lies.
func (u *upload) deposit(ctx context.Context, who dfs.Identity) (string, error) {
	layout := u.options.layoutFor(u.ManagerVersion)
	location := u.options.locationIn(layout)
	root, err := filestore.Locate(location.Root, u.options.FileSystems)
	if err != nil {
		return "", err
	}
	files, err := u.stores.Open(ctx, root, who)
	if err != nil {
		return "", err
	}
	defer files.Close()
	home := path.Join(root.Path, u.Tenant.User)
	dir := path.Join(home, layout.appDir(location.Suffix, u.App))
	if bucket, isBucket := files.(filestore.Bucket); isBucket {
		root.Path, err = u.depositInBucket(ctx, bucket, dir)
		return root.String(), err
	}
	return u.depositInTree(ctx, files.(filestore.Tree), root, home, dir)
}

// depositInTree writes the file under a name that readers pass over, then renames it.
func (u *upload) depositInTree(ctx context.Context, files filestore.Tree, root fsconf.Place, home, dir string) (string, error) {
	if err := u.ensureHome(ctx, files, root, home); err != nil {
		return "", err
	}
	if err := u.ensureDir(ctx, files, root, dir); err != nil {
		return "", err
	}
	present, err := files.List(dir)
	if err != nil {
		return "", filestore.At(dir, err)
	}
	draft := path.Join(dir, u.options.nodeName()+".tmp")
	size, err := u.writeDraft(ctx, files, draft)
	isEarlier := func(file dfs.Status) bool { return !u.isRolling() && file.ModTime().UnixMilli() == u.Stamp.UnixMilli() }
	name := path.Join(dir, u.nameAmong(present, isEarlier, size))
	if err == nil {
		err = files.Replace(draft, name)
	}
	if err != nil {
		_ = files.Remove(draft) // or else the next attempt does
		return "", filestore.At(name, err)
	}
	u.dropOldest(files, dir, path.Base(name), present)
	return name, nil
}

// ensureHome checks the owner of the submitter's directory. Anyone could have made it first, to read what is put there.
func (u *upload) ensureHome(ctx context.Context, files filestore.Tree, root fsconf.Place, home string) error {
	status, err := files.Stat(home)
	if errors.Is(err, fs.ErrNotExist) {
		if err := u.ensureDir(ctx, files, root, home); err != nil {
			return err
		}
		status, err = files.Stat(home) // making one that another has just made succeeds too
	}
	if err != nil || status.Owner == u.Tenant.User {
		return filestore.At(home, err)
	}
	above, err := files.Stat(root.Path)
	if err == nil && status.Owner != above.Owner {
		return fmt.Errorf("%w: %s belongs to %q, who is neither its user nor the owner of the root", fs.ErrPermission, home, status.Owner)
	}
	return filestore.At(root.Path, err)
}

// ensureDir makes what is missing one level at a time, since HDFS would give a parent the root's mode.
func (u *upload) ensureDir(ctx context.Context, files filestore.Tree, root fsconf.Place, dir string) error {
	switch status, err := files.Stat(dir); {
	case dir == root.Path && errors.Is(err, fs.ErrNotExist):
		return filestore.At(dir, u.makeRoot(ctx, root))
	case errors.Is(err, fs.ErrNotExist):
		if err := u.ensureDir(ctx, files, root, path.Dir(dir)); err != nil {
			return err
		}
		return filestore.At(dir, files.MkdirAll(dir, dirMode))
	case err != nil || dir == root.Path || status.Mode().Perm()&^dirMode == 0:
		return filestore.At(dir, err)
	default:
		if err := files.Chmod(dir, dirMode); err != nil {
			return fmt.Errorf("%s is open to all, and belongs to %q: %w", dir, status.Owner, err)
		}
		return nil
	}
}

// makeRoot acts as the node, since whoever owns the root can delete everyone's logs.
func (u *upload) makeRoot(ctx context.Context, root fsconf.Place) error {
	store, err := u.stores.Open(ctx, root, dfs.Identity{User: u.options.User, Login: u.login})
	if err != nil {
		return err
	}
	defer store.Close()
	files := store.(filestore.Tree)
	if err := files.MkdirAll(root.Path, rootMode); err != nil {
		return fmt.Errorf("the node cannot make the root of all logs: %w", err)
	}
	if u.options.Group != "" {
		_ = files.SetGroup(root.Path, u.options.Group) // the node may not be in it; submitters still read their own
	}
	return nil
}

func (u *upload) writeDraft(ctx context.Context, files filestore.Tree, draft string) (size int64, err error) {
	fill := func(out io.Writer) (err error) {
		size, err = u.writeTo(ctx, out)
		return err
	}
	if err = files.Write(draft, fileMode, fill); errors.Is(err, fs.ErrExist) { // an earlier attempt's
		if err = files.Remove(draft); err == nil {
			err = files.Write(draft, fileMode, fill)
		}
	}
	if err == nil && !u.isRolling() {
		err = files.SetModified(draft, u.Stamp) // by which a repetition knows it
	}
	return size, err
}

// nameAmong returns a name that is free, or that an earlier attempt at this upload has used for no more bytes.
func (u *upload) nameAmong(present []dfs.Status, isEarlier func(dfs.Status) bool, size int64) string {
	node := u.options.nodeName()
	isTaken := func(name string) bool {
		return slices.ContainsFunc(present, func(file dfs.Status) bool {
			superseded := isEarlier(file) && file.Size() <= size
			return file.Name() == name && !superseded
		})
	}
	millis := u.Stamp.UnixMilli()
	if u.isRolling() {
		millis = u.options.clock.Now().UnixMilli()
	} else if !u.options.Rolling && !isTaken(node) {
		return node
	}
	for ; ; millis++ {
		if name := node + "_" + strconv.FormatInt(millis, 10); !isTaken(name) {
			return name
		}
	}
}

// dropOldest keeps this node's files within their bound, given those that were there before the newest.
func (u *upload) dropOldest(files filestore.Store, dir, newest string, older []dfs.Status) {
	if u.Spec.Logs.Rolled.Include == "" || u.options.Format != TFile { // Hadoop's node keeps all uploads of the other in a few files
		return
	}
	older = slices.DeleteFunc(older, func(file dfs.Status) bool {
		return file.Name() == newest || !strings.HasPrefix(file.Name(), u.options.nodeName()+"_")
	})
	slices.SortStableFunc(older, func(a, b dfs.Status) int { return a.ModTime().Compare(b.ModTime()) })
	for ; u.options.MaxFiles > 0 && len(older) >= u.options.MaxFiles; older = older[1:] {
		_ = files.Remove(path.Join(dir, older[0].Name())) // or else the next upload does
	}
}
