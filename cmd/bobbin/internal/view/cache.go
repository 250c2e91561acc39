package view

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"bobbin/adapters/control"
	"bobbin/domain"
)

type cache struct {
	Time            time.Time     `json:"time"`
	Hits            int64         `json:"hits"`
	Downloads       int64         `json:"downloads"`
	FailedDownloads int64         `json:"failed_downloads"`
	Evictions       int64         `json:"evictions"`
	Uploads         []uploadCount `json:"uploads"`
	Disks           []cacheDisk   `json:"disks"`
	Entries         []cacheEntry  `json:"entries"`
}

type uploadCount struct {
	Result domain.UploadResult `json:"result"`
	Count  int64               `json:"count"`
	Last   string              `json:"last,omitempty"`
}

type cacheDisk struct {
	Dir   string `json:"dir"`
	State string `json:"state"`
	Bytes int64  `json:"bytes"`
}

type cacheEntry struct {
	ID domain.ResourceID `json:"id"`
	// Cache is "public", "private", "application" or "staged".
	Cache   string               `json:"cache"`
	State   string               `json:"state"`
	User    string               `json:"user,omitempty"`
	App     domain.AppID         `json:"application,omitzero"`
	Disk    string               `json:"disk"`
	Bytes   int64                `json:"bytes"`
	Source  string               `json:"source"`
	Holders []domain.ContainerID `json:"holders"`
}

// Cache shows each download, and what the caches have done since the node started.
func Cache(report control.Report) View {
	inventory := &report.Inventory
	counts, bytes := inventory.Counts, map[string]int64{}
	for _, r := range inventory.Resources {
		bytes[r.Entry.Disk] += r.Bytes
	}
	local := slices.DeleteFunc(slices.Clone(inventory.Disks), func(d domain.DiskInfo) bool { return !d.Local })
	return cache{
		Time: report.Time, Hits: counts.Hits, Downloads: counts.Downloads, FailedDownloads: counts.FailedDownloads, Evictions: counts.Evictions,
		Uploads: each(counts.Uploads, func(u domain.UploadCount) uploadCount { return uploadCount(u) }),
		Disks: each(local, func(d domain.DiskInfo) cacheDisk {
			return cacheDisk{Dir: d.Dir, State: d.State.String(), Bytes: bytes[d.Dir]}
		}),
		Entries: each(inventory.Resources, cacheEntryOf),
	}
}

func cacheEntryOf(info domain.ResourceInfo) cacheEntry {
	entry := &info.Entry
	return cacheEntry{
		ID: entry.ID, Cache: control.CacheOf(entry), State: info.State.String(), User: entry.Tenant.User, App: entry.App, Disk: entry.Disk,
		Bytes: info.Bytes, Source: info.Source.String(), Holders: append([]domain.ContainerID{}, info.Holders...),
	}
}

func (v cache) render(p *page) {
	p.line("Since the start: %d hits, %d downloads, %d failed, %d evicted", v.Hits, v.Downloads, v.FailedDownloads, v.Evictions)
	p.section("DISK,STATE,BYTES", each(v.Disks, func(d cacheDisk) []string { return []string{d.Dir, d.State, fmt.Sprint(d.Bytes)} }))
	p.section("UPLOADS,COUNT,LAST", each(v.Uploads, func(u uploadCount) []string {
		return []string{string(u.Result), fmt.Sprint(u.Count), cmp.Or(u.Last, "-")}
	}))
	p.section("ID,CACHE,USER,STATE,BYTES,HOLDERS,SOURCE", each(v.Entries, func(e cacheEntry) []string {
		return []string{fmt.Sprint(e.ID), e.Cache, cmp.Or(e.User, "-"), e.State, fmt.Sprint(e.Bytes), fmt.Sprint(len(e.Holders)), e.Source}
	}))
}
