package web

import (
	"cmp"
	"net/http"
	"path"
	"strings"

	"bobbin/adapters/control"
	"bobbin/domain"
)

const (
	beanType = "NodeManagerMetrics"
	beanName = "Hadoop:service=NodeManager,name=" + beanType
)

// jmx has the one bean that is not about a JVM. Like Hadoop's, it takes qry=PATTERN or get=NAME::ATTRIBUTE.
func (s *Server) jmx(w http.ResponseWriter, r request) error {
	query := r.URL.Query()
	pattern, attribute := cmp.Or(query.Get("qry"), "*:*"), ""
	if query.Has("get") {
		if pattern, attribute, _ = strings.Cut(query.Get("get"), "::"); attribute == "" {
			return problem(http.StatusBadRequest, "get takes NAME::ATTRIBUTE, such as %s::ContainersRunning", beanName)
		}
	}
	if !strings.Contains(pattern, ":") {
		return problem(http.StatusBadRequest, "%q is not the name of a bean, such as %s", pattern, beanName)
	}
	report, err := s.measure(r)
	if err != nil {
		return err
	}
	beans := []map[string]any{}
	if namesBean(pattern) {
		bean := s.attributes(&report)
		bean["NodeGpuUtilization"] = totalBusy(s.gauges(r.Context()))
		if value, known := bean[attribute]; known {
			bean = map[string]any{attribute: value}
		} else if attribute != "" {
			return problem(http.StatusNotFound, "%s has no attribute %q", beanType, attribute)
		}
		bean["name"], bean["modelerType"] = beanName, beanType
		beans = append(beans, bean)
	}
	writeJSON(w, http.StatusOK, map[string]any{"beans": beans})
	return nil
}

// namesBean matches as JMX does: properties come in any order, values take * and ?, and a lone * stands for the rest.
func namesBean(pattern string) bool {
	matches := func(pattern, text string) bool {
		ok, _ := path.Match(pattern, text) // a malformed one matches nothing
		return ok
	}
	realm, properties, _ := strings.Cut(pattern, ":")
	left, open := map[string]string{"service": "NodeManager", "name": beanType}, false
	for property := range strings.SplitSeq(properties, ",") {
		key, value, _ := strings.Cut(property, "=")
		if property == "*" {
			open = true
		} else if left[key] == "" || !matches(value, left[key]) {
			return false
		}
		delete(left, key)
	}
	return matches(realm, "Hadoop") && (open || len(left) == 0)
}

// attributes rounds as Hadoop does: up for what is allocated, and down for the rest.
func (s *Server) attributes(report *control.Report) map[string]any {
	inventory, vitals, load := &report.Inventory, &report.Vitals, report.Load()
	states, queued, opportunistic := map[domain.ContainerState]int{}, map[bool]int{}, control.Load{}
	for i := range inventory.Containers {
		c := &inventory.Containers[i]
		states[c.State]++
		switch {
		case c.State == domain.ContainerQueued:
			queued[c.Opportunistic]++
		case c.Opportunistic && c.State == domain.ContainerRunning:
			opportunistic.Containers++
			opportunistic.Allocated.MemoryMB += c.Capacity.MemoryMB
			opportunistic.Allocated.VCores += c.Capacity.VCores
		}
	}
	apps := 0
	for _, app := range inventory.Apps {
		if appStates[app.State] != "" {
			apps++
		}
	}
	badLocal, usedLocal := directories(report, func(d domain.DiskInfo) bool { return d.Local })
	badLogs, usedLogs := directories(report, func(d domain.DiskInfo) bool { return d.Logs })
	up := func(megabytes int64) int64 { return (megabytes + 1023) >> 10 }
	mean := func(t control.Timing) float64 { return t.Total.Seconds() * 1000 / float64(max(t.Count, 1)) }
	ratio := func(hits, misses int64) int64 { return 100 * hits / max(hits+misses, 1) }
	physical, virtual := s.sources.Host.Memory()
	counts, localized := &inventory.Counts, &vitals.Localized
	return map[string]any{
		"tag.Context": "yarn", "tag.Hostname": s.sources.Facts.Host,

		"ApplicationsRunning": apps, "ContainersLaunched": vitals.Accepted,
		"ContainersCompleted": inventory.Ends.Succeeded, "ContainersFailed": inventory.Ends.Failed, "ContainersKilled": inventory.Ends.Killed,
		"ContainersIniting":   states[domain.ContainerWaiting] + states[domain.ContainerLocalizing],
		"ContainersRunning":   states[domain.ContainerRunning] + states[domain.ContainerLingering] + states[domain.ContainerStopping],
		"ContainersReIniting": states[domain.ContainerResetting], "ContainersRolledBackOnFailure": inventory.Ends.RolledBack, "ContainersPaused": 0,
		"ContainersGuaranteedQueued": queued[false], "ContainersOpportunisticQueued": queued[true],
		"ContainerLaunchDurationNumOps": vitals.Launches.Count, "ContainerLaunchDurationAvgTime": mean(vitals.Launches),

		"AllocatedContainers": load.Containers, "AllocatedGB": up(load.Allocated.MemoryMB), "AllocatedVCores": load.Allocated.VCores,
		"AvailableGB": (inventory.Capacity.MemoryMB - load.Allocated.MemoryMB) >> 10, "AvailableVCores": inventory.Capacity.VCores - load.Allocated.VCores,
		"RunningOpportunisticContainers": opportunistic.Containers,
		"AllocatedOpportunisticGB":       up(opportunistic.Allocated.MemoryMB), "AllocatedOpportunisticVCores": opportunistic.Allocated.VCores,

		"ContainerUsedMemGB": load.MemoryBytes >> 30, "ContainerUsedVMemGB": load.VirtualBytes >> 30, "ContainerCpuUtilization": load.Cores,
		"NodeUsedMemGB": physical >> 10, "NodeUsedVMemGB": virtual >> 10, "NodeCpuUtilization": s.sources.Host.Cores(),
		"ContainersMonitorCostTime": vitals.Measuring.Milliseconds(),

		"BadLocalDirs": badLocal, "GoodLocalDirsDiskUtilizationPerc": usedLocal, "BadLogDirs": badLogs, "GoodLogDirsDiskUtilizationPerc": usedLogs,

		"CacheSizeBeforeClean": counts.BeforeEviction, "TotalBytesDeleted": counts.EvictedPublic + counts.EvictedPrivate,
		"PublicBytesDeleted": counts.EvictedPublic, "PrivateBytesDeleted": counts.EvictedPrivate,
		"LocalizedCacheHitBytes": localized.CachedBytes, "LocalizedCacheMissBytes": localized.FetchedBytes,
		"LocalizedCacheHitFiles": localized.CachedFiles, "LocalizedCacheMissFiles": localized.FetchedFiles,
		"LocalizedCacheHitBytesRatio":      ratio(localized.CachedBytes, localized.FetchedBytes),
		"LocalizedCacheHitFilesRatio":      ratio(int64(localized.CachedFiles), int64(localized.FetchedFiles)),
		"LocalizationDurationMillisNumOps": vitals.Localizations.Count, "LocalizationDurationMillisAvgTime": mean(vitals.Localizations),
	}
}

// directories counts the bad ones of a kind, and says how full the others are together, in percent.
func directories(report *control.Report, ofKind func(domain.DiskInfo) bool) (bad int, used int64) {
	var all domain.Space
	for i, disk := range report.Inventory.Disks {
		switch space := report.Vitals.Space[domain.DiskNumber(i+1)]; {
		case !ofKind(disk):
		case disk.Fault != "":
			bad++
		default:
			all.Bytes, all.FreeBytes = all.Bytes+space.Bytes, all.FreeBytes+space.FreeBytes
		}
	}
	return bad, 100 * (all.Bytes - all.FreeBytes) / max(all.Bytes, 1)
}
