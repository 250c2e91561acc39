package warden

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"bobbin/adapters/linux/internal/safefs"
	"bobbin/domain"
)

// What a local directory holds.
const (
	fileCache   = "filecache" // the public cache; each user and application has one too
	stagingArea = "scstaging"
	userCaches  = "usercache"
	appCache    = "appcache" // in each user's
	// privateArea is root's alone. It has each container's /tmp, /var/tmp and HOME, by uid.
	privateArea = "nmTenants"
	// pooledArea is root's alone. It has the submitters' caches that outlive their leases.
	pooledArea = "nmCaches"
	// keptArea is the node's alone. It has finished applications' directories, for debugging.
	keptArea = "nmKept"
	// asidePrefix starts the name of a tree on its way out. No user or application has a colon in its name.
	asidePrefix = "removed:"
)

// The modes are those that Hadoop's container-executor gives.
const (
	nodeDirMode = 0o755
	userDirMode = 0o750 | inheritGroup
	appDirMode  = 0o710
	workDirMode = 0o750
	privateMode = 0o700

	inheritGroup = 0o2000
)

func appPath(app domain.AppID) string { return appCache + "/" + app.String() }

func workPath(id domain.ContainerID) string { return appPath(id.App()) + "/" + id.String() }

func uidName(uid domain.UID) string { return strconv.FormatUint(uint64(uid), 10) }

// disks has the local and log directories, by their configured names. They stay
// open, so that replacing one, as anyone may under /tmp once it is gone, misdirects nothing.
type disks struct {
	local, logs map[string]safefs.Dir
	// renaming has a mutex for each directory of tenants' trees, so that a disk which hangs holds only its own.
	renaming *sync.Map
	// node gets the logs that a sweep finds.
	node safefs.Owner
	// hangs, unless nil, frees callers from a disk that hangs.
	hangs *hangs
}

// lock is for checking a tree's owner and acting on it, since one name passes from lease to lease.
func (d *disks) lock(parent safefs.Dir) (unlock func()) { return d.lockName(parent.Path()) }

func (d *disks) lockName(name string) (unlock func()) {
	stored, _ := d.renaming.LoadOrStore(name, new(sync.Mutex))
	mutex := stored.(*sync.Mutex)
	mutex.Lock()
	return mutex.Unlock
}

func (w *Warden) openDisks() error {
	w.disks = disks{local: map[string]safefs.Dir{}, logs: map[string]safefs.Dir{}, renaming: new(sync.Map), node: asOwner(w.config.Node), hangs: new(hangs)}
	w.findHungDisks()
	return errors.Join(w.establish("local", w.config.LocalDirs, w.disks.local), w.establish("log", w.config.LogDirs, w.disks.logs))
}

func (w *Warden) establish(kind string, names []string, into map[string]safefs.Dir) error {
	if len(names) == 0 {
		return fmt.Errorf("there is no %s directory", kind)
	}
	for _, name := range names {
		dir, err := w.openDisk(name, len(names) > 1)
		if err != nil {
			return fmt.Errorf("the %s directory %s: %w", kind, name, err)
		}
		into[name] = dir
		if strings.Contains(dir.Path(), ",") {
			return fmt.Errorf("the %s directory %s has a comma in its path, which containers would read as a list", kind, dir.Path())
		}
	}
	return nil
}

func (d *disks) all() []safefs.Dir {
	return slices.AppendSeq(slices.Collect(maps.Values(d.local)), maps.Values(d.logs))
}

// named returns a local directory, or else a log directory.
func (d *disks) named(name string) safefs.Dir { return cmp.Or(d.local[name], d.logs[name]) }

func (d *disks) close() {
	for _, dir := range d.all() {
		dir.Close()
	}
}

// listIn lists a directory that may not have been made yet.
func listIn(parent safefs.Dir, name string) (names []string, err error) {
	err = in(parent, name, func(dir safefs.Dir) error {
		names, err = dir.Names()
		return err
	})
	return names, err
}

// in calls f with a directory, unless there is none. A link or a file that a tenant put in its place is none.
func in(parent safefs.Dir, name string, f func(safefs.Dir) error) error {
	dir, err := parent.Sub(name)
	if safefs.Missing(err) {
		return nil
	} else if err != nil {
		return err
	}
	defer dir.Close()
	return f(dir)
}

// onEach is [disks.inLocal] for a caller that would wait for a disk that hangs.
func onEach(group map[string]safefs.Dir, name string, f func(safefs.Dir) error) error {
	var errs []error
	for _, disk := range group {
		errs = append(errs, in(disk, name, f))
	}
	return errors.Join(errs...)
}

// eachParent visits the directories whose entries can be a tenant's.
func (d *disks) eachParent(visit func(safefs.Dir) error) error {
	return errors.Join(d.inLocal(userCaches, visit), d.inLogs(".", visit))
}

func (d *disks) eachTree(visit func(parent safefs.Dir, name string) error) error {
	return d.eachParent(func(parent safefs.Dir) error {
		names, err := parent.Names()
		for _, name := range names {
			err = errors.Join(err, visit(parent, name))
		}
		return err
	})
}

// sweep removes all that a uid owns but its logs, durably: a power loss must not bring it back for the next tenant.
func (d *disks) sweep(ctx context.Context, uid domain.UID) error {
	if err := d.rescueLogs(ctx, uid); err != nil { // then the rest must not touch the log directories
		local := disks{local: d.local, renaming: d.renaming, hangs: d.hangs}
		return errors.Join(err, local.removeAllOf(ctx, uid))
	}
	return d.removeAllOf(ctx, uid)
}

func (d *disks) removeAllOf(ctx context.Context, uid domain.UID) error {
	return errors.Join(
		d.eachTree(func(parent safefs.Dir, name string) error {
			defer d.lock(parent)()
			if owner, err := parent.OwnerOf(name); err != nil || owner != uint32(uid) || isAside(name) {
				return safefs.UnlessMissing(err)
			}
			return parent.Rename(name, newAsideName())
		}),
		// A second listing has those too that another lease has set aside since the first.
		d.eachTree(func(parent safefs.Dir, name string) error {
			if !isAside(name) {
				return nil
			}
			if owner, err := parent.OwnerOf(name); err != nil || owner != uint32(uid) {
				return safefs.UnlessMissing(err)
			}
			return parent.RemoveAll(ctx, name)
		}),
		d.eachParent(safefs.Dir.Sync),
		d.inLocal(privateArea, func(area safefs.Dir) error { return removeDurably(ctx, area, uidName(uid)) }),
	)
}

func isAside(name string) bool { return strings.HasPrefix(name, asidePrefix) }

func newAsideName() string { return asidePrefix + rand.Text() }

func removeDurably(ctx context.Context, dir safefs.Dir, name string) error {
	if err := dir.RemoveAll(ctx, name); err != nil {
		return err
	}
	return dir.Sync()
}

// tenantTree opens a tenant's directory in one of the node's, making it if need be. What an earlier
// lease has there is set aside for the scrub of that uid or, if none is to come, removed.
func (w *Warden) tenantTree(ctx context.Context, parent safefs.Dir, name, user string, a actor) (dir safefs.Dir, err error) {
	orphan := ""
	unlock := w.disks.lock(parent) // until the new directory is the tenant's
	if err = w.followAccount(ctx, parent, name, a); err == nil {
		orphan, err = w.makeWay(parent, name, user, a)
	}
	if err == nil {
		dir, err = parent.EnsureOwned(name, w.maker(a), w.treeMode(a))
	}
	unlock()
	if orphan != "" {
		err = errors.Join(err, parent.RemoveAll(ctx, orphan))
	}
	if err != nil {
		dir.Close()
	}
	return dir, err
}

func (w *Warden) treeMode(a actor) uint32 {
	if a.uid == 0 && a.as != w.config.Node {
		return userDirMode &^ 0o070 // a real account may be in the node's group
	}
	return userDirMode
}

// isFormerAccount reports whether a tree's owner ran the actor's work before it, without a lease.
func (w *Warden) isFormerAccount(owner uint32, a actor) bool {
	return a.uid == 0 && owner != 0 && owner != a.as.UID && !w.isLeasable(owner)
}

func (w *Warden) checkNotAnothers(tree string, owner uint32, user string) error {
	if holder := w.userOf(domain.UID(owner)); holder != "" && holder != user {
		return fmt.Errorf("%s belongs to uid %d, which is leased to %q", tree, owner, holder)
	}
	return nil
}

// followAccount gives a submitter's tree to the account that now runs their work. An account
// can get another uid without the core's knowing, which then still counts on what is there.
func (w *Warden) followAccount(ctx context.Context, parent safefs.Dir, name string, a actor) error {
	former, err := parent.OwnerOf(name)
	if err != nil || !w.isFormerAccount(former, a) {
		return safefs.UnlessMissing(err)
	}
	return safefs.UnlessMissing(parent.HandOverTree(ctx, name, former, asOwner(a.as)))
}

// makeWay sets aside what another uid has under a name. It returns the new name if no scrub will remove that.
func (w *Warden) makeWay(parent safefs.Dir, name, user string, a actor) (orphan string, err error) {
	former, err := parent.OwnerOf(name)
	if err != nil || former == a.as.UID {
		return "", safefs.UnlessMissing(err)
	}
	if err := w.checkNotAnothers(parent.Path(name), former, user); err != nil {
		return "", err
	}
	aside := newAsideName()
	if err := parent.Rename(name, aside); err != nil || former != 0 && w.tenancy(domain.UID(former)) != nil {
		return "", err
	}
	return aside, nil
}

func (w *Warden) userDir(ctx context.Context, disk, user string, a actor) (safefs.Dir, error) {
	parent, err := w.nodeDir(disk, userCaches)
	if err != nil {
		return safefs.Dir{}, err
	}
	defer parent.Close()
	name, err := w.chooseUserDir(parent, user, a)
	if err != nil {
		return safefs.Dir{}, err
	}
	return w.tenantTree(ctx, parent, name, user, a)
}

// chooseUserDir returns the submitter's directory that is the actor's already, or else the first in which no earlier mode's work goes on.
func (w *Warden) chooseUserDir(parent safefs.Dir, user string, a actor) (vacant string, _ error) {
	for _, name := range userDirNames(user) {
		owner, err := parent.OwnerOf(name)
		if err == nil && owner == a.as.UID {
			return name, nil
		}
		busy := err == nil && (w.veterans.use(user, owner) || a.uid == 0 && w.userOf(domain.UID(owner)) == user)
		if !busy && vacant == "" {
			vacant = name
		}
	}
	if vacant == "" {
		return "", fmt.Errorf("%q still has work here under the accounts of each earlier mode, and %d is the most", user, mostAccounts)
	}
	return vacant, nil
}

func (w *Warden) nodeDir(disk, name string) (safefs.Dir, error) {
	return w.disks.local[disk].EnsureOwned(name, asOwner(w.config.Node), nodeDirMode)
}

// eachUserDir visits the tenant's directory on each disk in service. One that has passed to another uid is left alone.
func (w *Warden) eachUserDir(tenant domain.Tenant, visit func(disk, user safefs.Dir, owner uint32) error) error {
	d := w.disksInService()
	return d.each(d.local, func(_ string, disk safefs.Dir) (err error) {
		for _, name := range userPaths(tenant.User) {
			err = errors.Join(err, in(disk, name, func(user safefs.Dir) error {
				if owner, theirs := w.ownerIfTenants(user, tenant); theirs {
					return visit(disk, user, owner)
				}
				return nil
			}))
		}
		return err
	})
}

// inUserDirs calls f with a directory beneath each that eachUserDir visits.
func (w *Warden) inUserDirs(tenant domain.Tenant, name string, f func(safefs.Dir) error) error {
	return w.eachUserDir(tenant, func(_, user safefs.Dir, _ uint32) error { return in(user, name, f) })
}

// ownerIfTenants reports whether a tree's owner can be the tenant. Without a pool uid that is anyone
// but a pool user, since the mode may have changed, or the account gone, after the tree was made.
func (w *Warden) ownerIfTenants(tree safefs.Dir, tenant domain.Tenant) (owner uint32, theirs bool) {
	owner, err := tree.OwnerOf(".")
	if tenant.UID == 0 {
		return owner, err == nil && !w.isLeasable(owner)
	}
	return owner, err == nil && owner == uint32(tenant.UID) && w.isLeasable(owner)
}

// isLeasable reports whether a scrub would find what a uid owns.
func (w *Warden) isLeasable(uid uint32) bool { return uid != 0 && w.answersFor(domain.UID(uid)) }
