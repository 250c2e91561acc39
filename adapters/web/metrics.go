package web

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"runtime"
	"slices"
	"sync"
	"syscall"
	"time"

	"bobbin/adapters/control"
	"bobbin/domain"
	"bobbin/domain/core"
)

// metrics has no label that names a user, an application or a container, so the number of series is fixed.
func (s *Server) metrics(w http.ResponseWriter, r request) error {
	report, err := s.measure(r)
	if err != nil {
		return err
	}
	var e exposition
	e.family("bobbin_build_info", "Always 1. Its label describes the binary.")
	e.sample(1, "version", s.sources.Facts.Build)
	e.node(&report)
	e.containers(&report)
	e.pool(&report)
	e.gpus(&report.Inventory, s.gauges(r.Context()))
	e.caches(&report.Inventory)
	e.disks(&report)
	e.process(report.Vitals.Started)
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	_, _ = io.WriteString(w, e.String()) // a caller who has gone cannot be told
	return nil
}

// statesOf has, for each lifecycle, the states that the node can hold something in.
var statesOf = sync.OnceValue(func() map[domain.Kind][]domain.State {
	passing := []domain.State{domain.ContainerRetired, domain.ContainerGone, domain.AppGone, domain.ResourceGone}
	all := map[domain.Kind][]domain.State{}
	for _, lifecycle := range core.Lifecycles() {
		for _, edge := range lifecycle.Transitions {
			if !slices.Contains(all[lifecycle.Kind], edge.To) && !slices.Contains(passing, edge.To) {
				all[lifecycle.Kind] = append(all[lifecycle.Kind], edge.To)
			}
		}
	}
	return all
})

// census writes a zero too, so that an alert need not tell it from a missing series.
func (e *exposition) census(name, help string, kind domain.Kind, counts map[domain.State]int) {
	e.family(name, help)
	for _, state := range statesOf()[kind] {
		e.sample(counts[state], "state", state.String())
	}
}

func countStates[T any](items []T, state func(*T) domain.State) map[domain.State]int {
	counts := map[domain.State]int{}
	for i := range items {
		counts[state(&items[i])]++
	}
	return counts
}

func (e *exposition) node(report *control.Report) {
	vitals, contact := &report.Vitals, report.Vitals.Contact
	if contact.IsZero() {
		contact = vitals.Started
	}
	e.single("bobbin_healthy", "Whether the node takes new work, as /health says.", control.Healthy(report.Concerns()))
	e.single("bobbin_registered", "Whether the node is registered with a ResourceManager.", report.Inventory.Node.State == domain.NodeJoined)
	e.single("bobbin_draining", "Whether the node seems to be drained, as far as it can tell.", vitals.Draining)
	e.single("bobbin_heartbeat_age_seconds", "The time since the ResourceManager last answered, or since the start.", max(report.Time.Sub(contact), 0).Seconds())
	e.single("bobbin_heartbeats_total", "Heartbeats that were answered.", vitals.Heartbeats)
	e.single("bobbin_heartbeat_failures_total", "Heartbeats and registrations that got no answer.", vitals.FailedCalls)
	e.single("bobbin_tags_refused", "Whether the file of network tags was refused when it was last read.", report.Inventory.TagProblem != "")
}

func (e *exposition) containers(report *control.Report) {
	inventory, vitals, load := &report.Inventory, &report.Vitals, report.Load()
	e.single("bobbin_memory_capacity_bytes", "The memory that the node offers.", inventory.Capacity.MemoryMB<<20)
	e.single("bobbin_memory_allocated_bytes", "The memory that containers have been granted.", load.Allocated.MemoryMB<<20)
	e.single("bobbin_memory_used_bytes", "The memory that containers use.", load.MemoryBytes)
	e.single("bobbin_cores_capacity", "The vcores that the node offers.", inventory.Capacity.VCores)
	e.single("bobbin_cores_allocated", "The vcores that containers have been granted.", load.Allocated.VCores)
	e.single("bobbin_cores_used", "The processors that containers keep busy.", load.Cores)
	e.census("bobbin_applications", "Applications in each state.", domain.KindApp, countStates(inventory.Apps, func(a *domain.AppInfo) domain.State { return a.State }))
	e.census("bobbin_containers", "Containers in each state.", domain.KindContainer, countStates(inventory.Containers, func(c *domain.ContainerInfo) domain.State { return c.State }))
	e.single("bobbin_containers_accepted_total", "Starts that were accepted.", vitals.Accepted)
	e.family("bobbin_starts_refused_total", "Starts that were refused for each reason.")
	for _, reason := range domain.StartRefusals() {
		e.sample(vitals.Refusals.ByReason[reason], "reason", string(reason))
	}
	e.family("bobbin_containers_ended_total", "Containers that have ended in each way.")
	e.sample(inventory.Ends.Succeeded, "ending", string(domain.Succeeded))
	e.sample(inventory.Ends.Failed, "ending", string(domain.Failed))
	e.sample(inventory.Ends.Killed, "ending", string(domain.Killed))
	e.histogram("bobbin_container_start_seconds", "The time from a container's acceptance until it runs.", vitals.Starts)
	e.histogram("bobbin_container_localization_seconds", "The part of a start that waits for resources.", vitals.Localizations)
	e.histogram("bobbin_container_launch_seconds", "The part of a start that makes the directories and the process.", vitals.Launches)
}

func (e *exposition) pool(report *control.Report) {
	inventory := &report.Inventory
	uids := countStates(inventory.Leases, func(l *domain.LeaseInfo) domain.State { return l.State })
	uids[domain.LeaseFree] = len(inventory.Free)
	e.single("bobbin_pool_size", "The uids in the pool.", report.PoolSize())
	e.census("bobbin_pool_uids", "Uids in each state.", domain.KindLease, uids)
	e.single("bobbin_pool_waiting_applications", "Applications that wait for a uid.", len(inventory.Queue))
	e.single("bobbin_pool_timeouts_total", "Containers that were aborted for want of a uid.", inventory.Ends.Unleased)
}

func (e *exposition) caches(inventory *domain.Inventory) {
	bytes, counts := map[string]int64{}, &inventory.Counts
	for i := range inventory.Resources {
		bytes[control.CacheOf(&inventory.Resources[i].Entry)] += inventory.Resources[i].Bytes
	}
	e.family("bobbin_cache_bytes", "The size of each cache.")
	for _, cache := range []string{"public", "private", "application", "staged"} {
		e.sample(bytes[cache], "cache", cache)
	}
	e.census("bobbin_cache_entries", "Cache entries in each state.", domain.KindResource, countStates(inventory.Resources, func(r *domain.ResourceInfo) domain.State { return r.State }))
	e.single("bobbin_cache_hits_total", "Requests that another container's download served.", counts.Hits)
	e.single("bobbin_cache_downloads_total", "Downloads that succeeded.", counts.Downloads)
	e.single("bobbin_cache_download_failures_total", "Downloads that failed.", counts.FailedDownloads)
	e.single("bobbin_cache_evictions_total", "Entries that were given up for want of room.", counts.Evictions)
	e.family("bobbin_cache_uploads_total", "Uploads to the shared cache with each result that there has been.")
	for _, upload := range counts.Uploads {
		e.sample(upload.Count, "result", string(upload.Result))
	}
}

func (e *exposition) disks(report *control.Report) {
	disks := report.Inventory.Disks
	e.family("bobbin_disk_state", "1 for the state that each local or log directory is in.")
	for _, disk := range disks {
		for _, state := range statesOf()[domain.KindDisk] {
			e.sample(disk.State == state, "dir", disk.Dir, "state", state.String())
		}
	}
	room := func(name, help string, value func(domain.Space) int64) {
		e.family(name, help)
		for i, disk := range disks {
			if space, checked := report.Vitals.Space[domain.DiskNumber(i+1)]; checked {
				e.sample(value(space), "dir", disk.Dir)
			}
		}
	}
	room("bobbin_disk_size_bytes", "The size of each directory's disk, at its last check.", func(s domain.Space) int64 { return s.Bytes })
	room("bobbin_disk_free_bytes", "The room on each directory's disk, at its last check.", func(s domain.Space) int64 { return s.FreeBytes })
}

// process describes the node's, under the names that Prometheus's own clients use.
func (e *exposition) process(started time.Time) {
	e.single("process_start_time_seconds", "When the node started, since 1970.", started.Unix())
	var used syscall.Rusage
	if syscall.Getrusage(syscall.RUSAGE_SELF, &used) == nil {
		e.single("process_cpu_seconds_total", "The processor time of the node's process.", time.Duration(used.Utime.Nano()+used.Stime.Nano()).Seconds())
	}
	var virtual, resident int
	pages, _ := os.ReadFile("/proc/self/statm") // without it the series is left out
	if _, err := fmt.Sscan(string(pages), &virtual, &resident); err == nil {
		e.single("process_resident_memory_bytes", "The resident memory of the node's process.", resident*os.Getpagesize())
	}
	e.single("go_goroutines", "The goroutines of the node's process.", runtime.NumGoroutine())
}
