package warden

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"

	"golang.org/x/sys/unix"

	"bobbin/adapters/linux/internal/safefs"
	"bobbin/domain"
)

// Weigh implements [ports.Host].
func (w *Warden) Weigh(ctx context.Context, request domain.Weigh) (found domain.Weighing, err error) {
	if err := cmp.Or(ctx.Err(), w.checkInService(request.Disk)); err != nil {
		return found, err
	}
	disk := w.disks.named(request.Disk)
	if found.Space, err = spaceOf(disk); err != nil {
		return found, err
	}
	if found.Device, err = disk.Device(); err != nil || len(request.Occupants) == 0 {
		return found, err
	}
	s := &scale{warden: w, device: found.Device, disks: w.disksOn(found.Device)}
	for _, occupant := range request.Occupants {
		if w.grant.Cleanup(occupant.Tenant) == nil {
			found.Weights = append(found.Weights, s.weighApp(ctx, occupant)...)
		}
	}
	return found, ctx.Err()
}

func (w *Warden) disksOn(device uint64) *disks {
	d := w.disksInService()
	return d.only(func(name string) bool {
		other, err := workOn(d.hangs, name, d.named(name).Device)
		return err == nil && other == device
	})
}

// scale weighs what is on one file system. What it cannot read counts for nothing.
type scale struct {
	warden *Warden
	device uint64
	disks  *disks
}

func (s *scale) weighApp(ctx context.Context, occupant domain.Occupant) []domain.Weight {
	weights, running := make([]domain.Weight, 1, 1+len(occupant.Containers)), map[string]int{}
	weights[0].App = occupant.App
	for _, id := range occupant.Containers {
		running[id.String()] = len(weights)
		held := s.weighDeleted(s.warden.container(domain.Placement{Container: id, Tenant: occupant.Tenant}))
		weights = append(weights, domain.Weight{App: occupant.App, Container: id, Bulk: held})
	}
	add := func(dir safefs.Dir, name string) {
		used, weight := dir.Usage(ctx, name), &weights[running[name]]
		weight.Bulk = weight.Plus(domain.Bulk(used))
	}
	addAll := func(dir safefs.Dir) error {
		if _, theirs := s.warden.ownerIfTenants(dir, occupant.Tenant); !theirs {
			return nil
		}
		names, err := dir.Names()
		for _, name := range names {
			if name != fileCache {
				add(dir, name)
			}
		}
		return err
	}
	for _, user := range userPaths(occupant.Tenant.User) {
		_ = onEach(s.disks.local, path.Join(user, appPath(occupant.App)), addAll)
	}
	_ = onEach(s.disks.logs, occupant.App.String(), addAll)
	_ = onEach(s.disks.local, path.Join(privateArea, uidName(occupant.Tenant.UID)), func(private safefs.Dir) error {
		for name := range running {
			add(private, name)
		}
		return nil
	})
	return slices.DeleteFunc(weights, func(w domain.Weight) bool { return w.Bulk == domain.Bulk{} })
}

// weighDeleted counts the files that only a container's descriptors or mappings keep, as those of tmpfile(3).
func (s *scale) weighDeleted(c container) (total domain.Bulk) {
	pids, _ := c.processes().members()
	seen := map[uint64]bool{}
	for _, pid := range pids {
		for _, link := range heldBy(pid) {
			var stat unix.Statx_t // which need not wait for the server of a network file system
			err := unix.Statx(unix.AT_FDCWD, link, unix.AT_STATX_DONT_SYNC, unix.STATX_BASIC_STATS, &stat)
			if err == nil && stat.Nlink == 0 && unix.Mkdev(stat.Dev_major, stat.Dev_minor) == s.device && !seen[stat.Ino] {
				seen[stat.Ino] = true
				total = total.Plus(domain.Bulk{Bytes: int64(stat.Blocks) * safefs.BlockSize, Inodes: 1})
			}
		}
	}
	return total
}

// heldBy returns a link to each file that a process has open or mapped.
func heldBy(pid int) (links []string) {
	for _, kind := range []string{"fd", "map_files"} {
		dir := filepath.Join("/proc", strconv.Itoa(pid), kind)
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			links = append(links, filepath.Join(dir, entry.Name()))
		}
	}
	return links
}
