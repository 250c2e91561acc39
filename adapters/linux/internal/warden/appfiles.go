package warden

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
	"sync/atomic"

	"bobbin/adapters/linux/internal/safefs"
	"bobbin/domain"
	"bobbin/ports"
)

// OpenAppFile implements [ports.AppFiles].
func (w *Warden) OpenAppFile(ctx context.Context, file ports.AppFile) (*os.File, error) {
	name := path.Join(appPath(file.App), file.Path)
	var faults error
	for _, disk := range w.disksOf(file) {
		for _, tree := range userPaths(file.Tenant.User) {
			opened, err := readFrom(ctx, w.disks.hangs, disk, func() (*os.File, error) {
				user, owner, err := w.openUserDir(disk, tree, file)
				if err != nil {
					return nil, err
				}
				defer user.Close()
				return openOwned(user, name, owner)
			})
			if err == nil {
				return opened, nil
			} else if !errors.Is(err, fs.ErrNotExist) {
				faults = errors.Join(faults, err)
			}
		}
	}
	if isStarved(faults) {
		return nil, domain.Shortage.Mark(faults)
	} else if faults != nil {
		return nil, faults
	}
	return nil, fmt.Errorf("%s: %w", name, fs.ErrNotExist)
}

func openOwned(user safefs.Dir, name string, owner uint32) (*os.File, error) {
	return user.OpenIf(name, func(inode safefs.Inode) error {
		if !inode.Regular || inode.UID != owner {
			return fmt.Errorf("not a regular file of uid %d", owner)
		}
		return nil
	})
}

// RemoveAppFile implements [ports.AppFiles].
func (w *Warden) RemoveAppFile(ctx context.Context, file ports.AppFile) (bool, error) {
	var found atomic.Bool
	name := path.Base(file.Path)
	file.Path = path.Dir(file.Path)
	err := w.inAppDirs(file, func(dir safefs.Dir) error {
		if _, err := dir.Inode(name); err != nil {
			return err
		}
		found.Store(true)
		return dir.RemoveAll(ctx, name)
	})
	return found.Load(), err
}

// RemoveAppFiles implements [ports.AppFiles].
func (w *Warden) RemoveAppFiles(ctx context.Context, within ports.AppFile, prefix string) error {
	return w.inAppDirs(within, func(dir safefs.Dir) error {
		return dir.Each(ctx, func(name string) error {
			if strings.HasPrefix(name, prefix) {
				return dir.RemoveAll(ctx, name)
			}
			return nil
		})
	})
}

// inAppDirs calls f with a directory of an application's, on each disk that has it.
func (w *Warden) inAppDirs(dir ports.AppFile, f func(safefs.Dir) error) (faults error) {
	for _, disk := range w.disksOf(dir) {
		for _, tree := range userPaths(dir.Tenant.User) {
			_, err := workOn(w.disks.hangs, disk, func() (any, error) {
				user, _, err := w.openUserDir(disk, tree, dir)
				if err != nil {
					return nil, err
				}
				defer user.Close()
				return nil, in(user, path.Join(appPath(dir.App), dir.Path), f)
			})
			if !errors.Is(err, fs.ErrNotExist) {
				faults = errors.Join(faults, err)
			}
		}
	}
	return faults
}

func (w *Warden) disksOf(file ports.AppFile) []string {
	if file.Disk == "" {
		return w.config.LocalDirs
	}
	return []string{file.Disk}
}

// openUserDir fails unless the directory is the tenant's.
func (w *Warden) openUserDir(disk, tree string, file ports.AppFile) (user safefs.Dir, owner uint32, err error) {
	if user, err = w.disks.local[disk].Sub(tree); err != nil {
		return user, 0, err
	}
	if owner, err = w.ownerToReadFor(user, file.Tenant); err != nil {
		user.Close()
	}
	return user, owner, err
}
