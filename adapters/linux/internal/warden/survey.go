package warden

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"bobbin/adapters/linux/internal/safefs"
	"bobbin/domain"
)

// Survey implements [ports.Host].
func (w *Warden) Survey(context.Context) (domain.Survey, error) {
	boot, err := os.ReadFile("/proc/sys/kernel/random/boot_id")
	if err != nil {
		return domain.Survey{}, err
	}
	s := domain.Survey{Boot: strings.TrimSpace(string(boot)), CanPool: w.pooling != noPooling}
	err = errors.Join(w.surveyOccupied(&s), w.surveyContainers(&s), w.surveyLogs(&s), w.surveyGPUs(&s))
	for _, disk := range w.config.LocalDirs {
		if w.checkInService(disk) == nil {
			err = errors.Join(err, w.surveyLocal(&s, disk))
		}
	}
	if err != nil {
		return domain.Survey{}, err
	}
	s.Occupied = distinct(s.Occupied, cmp.Compare)
	s.Retained, s.Kept = distinct(s.Retained, domain.AppID.Compare), distinct(s.Kept, domain.AppID.Compare)
	s.Containers = distinct(s.Containers, func(a, b domain.Placement) int { return a.Container.Compare(b.Container) })
	s.Apps = distinct(s.Apps, func(a, b domain.AppDir) int { return cmp.Or(a.App.Compare(b.App), cmp.Compare(a.User, b.User)) })
	return s, nil
}

func distinct[T comparable](all []T, compare func(a, b T) int) []T {
	slices.SortFunc(all, compare)
	return slices.Compact(all)
}

// surveyOccupied lists the uids with a record, and those of the pool that own a tree or a claim without one.
func (w *Warden) surveyOccupied(s *domain.Survey) error {
	w.mutex.Lock()
	for uid := range w.tenancies {
		if uid != 0 {
			s.Occupied = append(s.Occupied, uid)
		}
	}
	w.mutex.Unlock()
	for _, uid := range w.claims.Own() {
		if w.grant.InPool(uid) {
			s.Occupied = append(s.Occupied, uid)
		}
	}
	return w.disksInService().eachTree(func(parent safefs.Dir, name string) error {
		if owner, err := parent.OwnerOf(name); err == nil && w.grant.InPool(domain.UID(owner)) {
			s.Occupied = append(s.Occupied, domain.UID(owner))
		}
		return nil
	})
}

func (w *Warden) surveyContainers(s *domain.Survey) error {
	records := w.tenancy(0).records
	names, err := records.Names()
	for _, name := range names {
		text, found := strings.CutSuffix(name, submitterSuffix)
		if id, notID := domain.ParseContainerID(text); found && notID == nil {
			user, failure := records.Readlink(name)
			s.Containers, err = append(s.Containers, domain.Placement{Container: id, Tenant: domain.Tenant{User: user}}), errors.Join(err, failure)
		}
	}
	return err
}

func (w *Warden) surveyLogs(s *domain.Survey) error {
	return onEach(w.disksInService().logs, ".", func(disk safefs.Dir) error {
		names, err := disk.Names()
		s.Retained = append(s.Retained, appsAmong(names)...)
		return err
	})
}

func (w *Warden) surveyLocal(s *domain.Survey, name string) error {
	disk := w.disks.local[name]
	public, publicErr := entriesIn(disk, domain.CacheEntry{Disk: name, Visibility: domain.Public})
	staging, stagingErr := listIn(disk, stagingArea)
	for _, app := range appsAmong(staging) {
		staged, err := entriesIn(disk, domain.CacheEntry{Disk: name, Visibility: domain.Public, App: app})
		public, stagingErr = append(public, staged...), errors.Join(stagingErr, err)
	}
	kept, keptErr := listIn(disk, keptArea)
	pooled, pooledErr := w.pooledEntries(name, disk)
	users, err := listIn(disk, userCaches)
	s.Private = append(s.Private, pooled...)
	s.Public = append(s.Public, public...)
	s.Kept = append(s.Kept, appsAmong(kept)...)
	for _, user := range users {
		failure := in(disk, userCaches+"/"+user, func(dir safefs.Dir) error { return w.surveyUser(s, name, dir, domain.Tenant{User: userOf(user)}) })
		if !errors.Is(failure, fs.ErrPermission) { // without root a tenant can bar the way, which must not keep the node down
			err = errors.Join(err, failure)
		}
	}
	return errors.Join(publicErr, stagingErr, keptErr, pooledErr, err)
}

func (w *Warden) surveyUser(s *domain.Survey, disk string, dir safefs.Dir, tenant domain.Tenant) error {
	removable := w.grant.Cleanup(tenant) == nil
	if _, unleased := w.ownerIfTenants(dir, tenant); !unleased || !removable {
		return nil
	}
	private, privateErr := entriesIn(dir, domain.CacheEntry{Disk: disk, Visibility: domain.Private, Tenant: tenant})
	apps, appsErr := listIn(dir, appCache)
	s.Private = append(s.Private, private...)
	for _, app := range appsAmong(apps) {
		s.Apps = append(s.Apps, domain.AppDir{App: app, User: tenant.User})
	}
	return errors.Join(privateErr, appsErr)
}

func appsAmong(names []string) (apps []domain.AppID) {
	for _, name := range names {
		if app, err := domain.ParseAppID(name); err == nil {
			apps = append(apps, app)
		}
	}
	return apps
}

// entriesIn lists the cache in which the pattern would lie, and the shelves beneath it.
func entriesIn(top safefs.Dir, pattern domain.CacheEntry) ([]domain.CacheEntry, error) {
	names, err := listIn(top, cachePath(pattern))
	entries := entriesAmong(names, pattern)
	slices.Sort(names)
	for _, name := range names {
		if shelf, found := pattern.Shelf.Child(name); found && !pattern.Staged() {
			below := pattern
			below.Shelf = shelf
			more, failure := entriesIn(top, below)
			entries, err = append(entries, more...), errors.Join(err, failure)
		}
	}
	return entries, err
}

// entriesAmong returns a copy of the pattern for each id in a cache's listing.
func entriesAmong(names []string, pattern domain.CacheEntry) (entries []domain.CacheEntry) {
	for _, name := range names {
		if id, err := strconv.ParseUint(strings.TrimSuffix(strings.TrimSuffix(name, unfinished), original), 10, 63); err == nil {
			pattern.ID = domain.ResourceID(id)
			entries = append(entries, pattern)
		}
	}
	return distinct(entries, func(a, b domain.CacheEntry) int { return cmp.Compare(a.ID, b.ID) })
}
