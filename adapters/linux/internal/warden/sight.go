package warden

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"bobbin/adapters/linux/internal/attach"
	"bobbin/adapters/linux/internal/proc"
	"bobbin/domain"
	"bobbin/ports"
)

const (
	// weighPatience is how long an operator waits for the walk of containers' trees.
	weighPatience = 10 * time.Second
	commandBytes  = 4096
)

// Sight implements [ports.Sightings].
func (w *Warden) Sight(ctx context.Context, containers []domain.Placement) ([]ports.Sighting, error) {
	held, weighed := w.weighNow(ctx, containers)
	var all []ports.Sighting
	for _, at := range containers {
		processes, err := w.container(at).describeProcesses(len(containers) == 1)
		if err != nil {
			return nil, err
		}
		all = append(all, ports.Sighting{Container: at.Container, Processes: processes, Disk: held[at.Container], Weighed: weighed})
	}
	return all, ctx.Err()
}

func (c container) describeProcesses(withCommands bool) (all []ports.Process, _ error) {
	pids, err := c.processes().members()
	shell := c.status().pid
	first := proc.ReadStat(shell).Parent // which is a member only in an image
	for _, pid := range slices.Sorted(slices.Values(pids)) {
		if pid == shell || pid == first {
			continue
		}
		stat := proc.ReadStat(pid)
		process := ports.Process{PID: pid, Parent: stat.Parent, ResidentBytes: stat.Resident, CPU: stat.CPU}
		if withCommands {
			words := bytes.TrimRight(proc.Read(pid, "cmdline"), "\x00")
			process.Command = string(bytes.ReplaceAll(words[:min(len(words), commandBytes)], []byte{0}, []byte(" ")))
		}
		all = append(all, process)
	}
	return all, err
}

// weighNow is for an operator, since the core weighs only every few minutes while there is room.
func (w *Warden) weighNow(ctx context.Context, containers []domain.Placement) (held map[domain.ContainerID]domain.Bulk, whole bool) {
	ctx, cancel := context.WithTimeout(ctx, weighPatience)
	defer cancel()
	byApp := map[domain.AppID]domain.Occupant{}
	for _, at := range containers {
		app := at.Container.App()
		byApp[app] = domain.Occupant{App: app, Tenant: at.Tenant, Containers: append(byApp[app].Containers, at.Container)}
	}
	held, seen := map[domain.ContainerID]domain.Bulk{}, map[uint64]bool{}
	for _, disk := range slices.Concat(w.config.LocalDirs, w.config.LogDirs) {
		weigh := func(occupants ...domain.Occupant) (domain.Weighing, error) {
			return readFrom(ctx, w.disks.hangs, disk, func() (domain.Weighing, error) { return w.Weigh(ctx, domain.Weigh{Disk: disk, Occupants: occupants}) })
		}
		found, err := weigh()
		if err != nil || seen[found.Device] {
			continue
		}
		seen[found.Device] = true
		found, _ = weigh(slices.Collect(maps.Values(byApp))...) // a disk that has failed holds nothing of use
		for _, weight := range found.Weights {
			held[weight.Container] = held[weight.Container].Plus(weight.Bulk)
		}
	}
	return held, ctx.Err() == nil
}

// relayAttach is only for a pool user on the host. Any other has the host's /tmp, or pids of its own, by which the tools know to look further.
func (c container) relayAttach() (stop func()) {
	if c.Tenant.UID == 0 {
		return func() {}
	}
	return c.warden.attach.Watch(attach.Container{
		Tmp: func() string {
			if shell := c.status().pid; c.stopSignal() == 0 && c.processes().has(shell) {
				return fmt.Sprint("/proc/", shell, "/root", c.warden.layout.Tmp)
			}
			return ""
		},
		Members: func() ([]int, error) { return c.processes().members() },
		Has:     func(pid int) bool { return c.processes().has(pid) },
	})
}
