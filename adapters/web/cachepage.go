package web

import (
	"bobbin/adapters/control"

	"net/http"
	"slices"

	"github.com/dustin/go-humanize/english"

	"bobbin/domain"
)

func resourceTable(resources []domain.ResourceInfo) table {
	t := table{headings: "Source,Cache,Submitter,State,Size#,Holders#"}
	for i := range resources {
		r := &resources[i]
		t.add(code(r.Source.String()), word(control.CacheOf(&r.Entry)), word(r.Entry.Tenant.User), badge(r.State.String()), bytesCell(r.Bytes), count(len(r.Holders)))
	}
	return t
}

// readsSource guards even a public one like a log, since its path tells what somebody runs.
func (pc *pageContext) readsSource(r domain.ResourceInfo) bool {
	return pc.isAdmin() || r.Entry.App != domain.AppID{} && pc.reads(r.Entry.App) ||
		slices.ContainsFunc(r.Holders, func(c domain.ContainerID) bool { return pc.reads(c.App()) })
}

func (s *Server) cachesPage(w http.ResponseWriter, r request) error {
	pc := s.newPageContext(r, domain.Subject{})
	all, counts := pc.Inventory.Resources, pc.Inventory.Counts
	entries := resourceTable(slices.DeleteFunc(slices.Clone(all), func(r domain.ResourceInfo) bool { return !pc.readsSource(r) }))
	entries.empty = "Nothing is cached."
	if len(all) > 0 {
		entries.empty = "No entry belongs to an application whose logs you may read."
	}
	var bytes int64
	for i := range all {
		bytes += all[i].Bytes
	}
	uploads := table{headings: "Result,Count#,Last"}
	for _, upload := range counts.Uploads {
		uploads.add(word(string(upload.Result)), count(upload.Count), prose(pc.forAdmins(upload.Last)))
	}
	return pc.show(w, cachesSection, "Caches", func(p page) {
		asked := counts.Hits + counts.Downloads + counts.FailedDownloads
		p.add(`<h1 class="unseen">Caches</h1><div class="cards">%s%s%s</div>`,
			card("On disk", size(bytes), "in "+english.Plural(len(all), "entry", ""), "", commas(counts.Evictions)+" evicted since the start"),
			card("Hits", commas(counts.Hits), "of "+commas(asked)+" requests", "", percent(float64(counts.Hits), float64(asked))+" needed no download of their own"),
			card("Downloads", commas(counts.Downloads), "succeeded", "", commas(counts.FailedDownloads)+" failed"))
		p.listing(r, "Entries", entries)
		p.add(`<div class="pair">`)
		p.panel("Disks", pc.diskTable())
		p.panel("Uploads to the shared cache", uploads)
		p.add(`</div>`)
	})
}
