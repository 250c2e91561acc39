package warden

import (
	"fmt"
	"os"
	"path"
	"slices"

	"bobbin/adapters/linux/internal/safefs"
	"bobbin/adapters/linux/internal/sandbox"
	"bobbin/domain"
	"bobbin/domain/isolation"
)

// home is the same for all containers. Each has its own directory mounted there.
func (w *Warden) home(t *tenancy) string {
	if t.uid == 0 {
		return w.config.Environment.Home
	}
	return w.disks.local[w.config.LocalDirs[0]].Path("home")
}

func (w *Warden) workerView() *sandbox.View {
	plan := w.host().ForWorker()
	return &sandbox.View{Seals: plan.Seals, Hidden: plan.Hidden}
}

// view opens all that the container's plan has it see.
func (l *launch) view() (*sandbox.View, error) {
	if !l.warden.privileged {
		return nil, nil
	}
	plan, err := l.plan()
	if err != nil {
		return nil, err
	}
	view := &sandbox.View{Seals: plan.Seals, Hidden: plan.Hidden}
	for _, mount := range plan.Mounts {
		bind, err := l.open(mount)
		if err == nil {
			view.Binds = append(view.Binds, bind)
		} else if mount.Source != isolation.HostMount || !safefs.Missing(err) {
			return nil, err
		}
	}
	view.Etc, err = l.keepFile(l.actor.openEtc(plan.Etc))
	return view, err
}

func (l *launch) plan() (isolation.Plan, error) {
	host := l.warden.host()
	if l.actor.uid != 0 && (len(host.Withdrawn) > 0 || !sandbox.ShowsLaterMounts()) {
		l.automount()
	}
	return host.For(l.describe())
}

func (l *launch) describe() isolation.Container {
	w, a := l.warden, l.actor
	c := isolation.Container{
		Identity: isolation.Identity{UID: a.as.UID, GID: a.as.GID, Groups: a.groups},
		Leased:   a.uid != 0, AsNode: a.as == w.config.Node, Bare: a.as.Name == "",
		Submitter: l.Tenant.User, Home: w.home(a.tenancy),
	}
	for _, dir := range l.trees() {
		c.Trees = append(c.Trees, dir.Path())
	}
	for _, link := range l.Links {
		if cache := w.publicCache(link.Target); cache != "" && !slices.Contains(c.Caches, cache) {
			c.Caches = append(c.Caches, cache)
		}
		if cache := w.pooledCache(link.Target); cache != "" && !slices.Contains(c.Pooled, cache) {
			c.Pooled = append(c.Pooled, cache)
		}
	}
	if c.Leased {
		c.Scratch = w.scratchFor(l.Tenant.User)
	}
	return c
}

func (l *launch) trees() []safefs.Dir { return slices.Concat(l.userDirs, l.otherDirs, l.logDirs) }

// publicCache returns the cache or staging area that holds an entry, or "" if that is a tenant's.
func (w *Warden) publicCache(entry domain.CacheEntry) string {
	switch {
	case entry.Staged():
		return w.disks.local[entry.Disk].Path(stagingArea)
	case entry.Visibility == domain.Public:
		return w.disks.local[entry.Disk].Path(fileCache)
	default:
		return ""
	}
}

const stickyMode = 0o1777

func (l *launch) open(mount isolation.Mount) (bind sandbox.Bind, err error) {
	bind = sandbox.Bind{Target: mount.Target, Writable: mount.Writable}
	switch mount.Source {
	case isolation.NodeDir:
		bind.Source, err = l.openNodeDir(mount.Target)
	case isolation.Pooled:
		return l.openPooled(mount.Target, mount.Name)
	case isolation.HostPath, isolation.HostMount:
		bind.Frozen = true
		bind.Source, err = l.keepFile(safefs.PinReal(mount.Target))
	case isolation.NewTmp:
		bind.Blank = true
		bind.Source, err = l.makePrivate(mount.Name, safefs.Owner{}, stickyMode)
	case isolation.NewHome:
		bind.Blank = true
		bind.Source, err = l.makePrivate(mount.Name, asOwner(l.actor.as), privateMode)
	default:
		err = fmt.Errorf("the mount at %s has no source", mount.Target)
	}
	return bind, err
}

// openNodeDir goes by descriptors, and uses the path only to tell which is meant.
func (l *launch) openNodeDir(name string) (*os.File, error) {
	for _, dir := range l.trees() {
		if dir.Path() == name {
			return dir.File(), nil
		}
	}
	at := slices.IndexFunc(l.Links, func(link domain.Link) bool { return l.warden.publicCache(link.Target) == name })
	dir, err := l.keep(l.warden.nodeDir(l.Links[at].Target.Disk, path.Base(name)))
	return dir.File(), err
}

func (l *launch) makePrivate(name string, owner safefs.Owner, mode uint32) (*os.File, error) {
	if l.private.File() == nil {
		area, err := l.keep(l.warden.disks.local[l.LocalDirs[0]].EnsureOwned(privateArea, safefs.Owner{}, privateMode))
		if err != nil {
			return nil, err
		}
		if l.private, err = l.keep(area.Ensure(uidName(l.actor.uid)+"/"+l.Container.String(), privateMode)); err != nil {
			return nil, err
		}
	}
	dir, err := l.keep(l.private.EnsureOwned(name, owner, mode))
	return dir.File(), err
}
