package warden

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/moby/sys/mountinfo"

	"bobbin/adapters/linux/internal/safefs"
	"bobbin/domain/isolation"
)

// nodeName is what containers call the node's account if the host has no name for it.
const nodeName = "bobbin"

// hostLayout is what containers' views depend on.
type hostLayout struct {
	isolation.Layout
	// needed has what no scratch directory may cover.
	needed []string
}

func (w *Warden) studyHost() error {
	l := &w.layout
	l.Tmp, l.VarTmp = resolved("/tmp"), resolved("/var/tmp")
	l.Store, l.NodeName = w.StoreDir(), cmp.Or(w.config.Node.Name, nodeName)
	for _, name := range w.config.WritablePaths {
		target, err := filepath.Abs(name)
		if err == nil {
			target, err = filepath.EvalSymlinks(target)
		}
		if err != nil {
			return fmt.Errorf("a writable path: %w", err)
		}
		l.Writable = append(l.Writable, target)
	}
	l.needed = neededPaths(w.config.Environment.Variables)
	l.Dirs = slices.Concat(paths(w.config.LocalDirs, w.disks.local), paths(w.config.LogDirs, w.disks.logs))
	for _, dir := range l.Dirs {
		if !w.disks.hangs.has(dir) { // whose path is then its name
			l.Barriers = append(l.Barriers, isolation.Barrier(prober{}, dir, nil)...)
		}
	}
	return nil
}

// checkWritablePaths refuses one in which a scrub could not take a uid's files from it.
func (w *Warden) checkWritablePaths() error {
	if len(w.config.Pool) == 0 || len(w.layout.Writable) == 0 {
		return nil
	}
	mounted, err := prober{}.FileSystems()
	for _, path := range w.layout.Writable {
		if holder := mounted.HolderOf(path); holder.IsShared() {
			err = errors.Join(err, fmt.Errorf("the writable path %s is on %s, where a tenant's files would pass to the next with its uid; take it out of bobbin.pool.writable-paths", path, holder.Kind))
		}
	}
	return err
}

func (w *Warden) host() isolation.Host {
	host := isolation.Host{Layout: w.layout.Layout, Prober: prober{}}
	for _, name := range w.withdrawnDisks() {
		for _, group := range []map[string]safefs.Dir{w.disks.local, w.disks.logs} {
			if dir, listed := group[name]; listed {
				host.Withdrawn = append(host.Withdrawn, dir.Path())
			}
		}
	}
	return host
}

func resolved(name string) string {
	target, _ := filepath.EvalSymlinks(name)
	return target
}

// prober implements [isolation.Prober] for this machine.
type prober struct{}

func (prober) Resolve(name string) string { return resolved(name) }

func (prober) Stat(name string) (isolation.Inode, bool) {
	info, err := os.Stat(name)
	if err != nil {
		return isolation.Inode{}, false
	}
	stat := info.Sys().(*syscall.Stat_t)
	return isolation.Inode{UID: stat.Uid, GID: stat.Gid, Mode: stat.Mode}, true
}

func (prober) Reach(dir string) (bool, error) {
	point, err := safefs.PinReal(dir + "/") // a file in its place counts as missing
	if err != nil {
		return false, safefs.UnlessMissing(err)
	}
	point.Close()
	return true, nil
}

func (prober) FileSystems() (all isolation.FileSystems, _ error) {
	mounts, err := mountinfo.GetMounts(nil)
	for _, mount := range mounts {
		all = append(all, isolation.FileSystem{Point: mount.Mountpoint, Kind: mount.FSType})
	}
	return all, err
}
