package web

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"bobbin/adapters/control"
	"bobbin/domain"
)

const (
	// The overview has only the start of its lists, and squares for only so many containers.
	overviewRows = 5
	mostSquares  = 2000
)

func (s *Server) overviewPage(w http.ResponseWriter, r request) error {
	pc := s.newPageContext(r, domain.Subject{})
	containers := pc.listed()
	waiting, submitters, concerns := pc.waitingTable(containers), pc.submitterTable(containers), pc.Concerns()
	failures, gpus := pc.failureTable(), pc.gpuTable(s.gauges(r.Context()))
	return pc.show(w, overviewSection, "Overview", func(p page) {
		health, tone := "healthy", "good"
		if !control.Healthy(concerns) {
			health, tone = "unhealthy", "bad"
		}
		contact := "no heartbeat yet"
		if !pc.Vitals.Contact.IsZero() {
			contact = "heartbeat " + span(pc.Time.Sub(pc.Vitals.Contact)) + " ago"
		}
		p.add(`<div class="title"><h1>%s</h1><span id="health" class="badge %s">%s</span><span class="faint">%s · %s · up %s · Bobbin %s</span></div>`,
			s.sources.Facts.ID, tone, health, pc.Inventory.Node.State, contact, span(pc.Time.Sub(pc.Vitals.Started)), s.sources.Facts.Build)
		for _, concern := range concerns[:min(len(concerns), overviewRows)] {
			p.callout(string(cmp.Or(when(concern.Grave, "bad"), "warn")), concern.Summary+".", pc.forAdmins(concern.Detail))
		}
		if more := len(concerns) - overviewRows; more > 0 {
			p.add(`<p><a href="/health">%s more concerns</a></p>`, more)
		}
		p.add(`<div class="cards">%s</div>`, pc.cards())
		p.squares(containers)
		p.panel("Latest failures", failures)
		p.panel("Waiting longest", waiting)
		p.panel("GPUs", gpus)
		p.add(`<div class="pair">`)
		p.panel("Busiest submitters", submitters)
		p.panel("Disks", pc.diskTable())
		p.add(`</div>`)
		p.facts(labelFacts(pc.Inventory.Labels)...)
	})
}

func (pc *pageContext) cards() markup {
	inventory, load := &pc.Inventory, pc.Load()
	capacity, ends, pool := inventory.Capacity, inventory.Ends, pc.PoolSize()
	cards := card("Memory", size(load.MemoryBytes), "used of "+size(capacity.MemoryMB<<20),
		meter(float64(load.MemoryBytes), float64(load.Allocated.MemoryMB<<20), float64(capacity.MemoryMB<<20)), size(load.Allocated.MemoryMB<<20)+" allocated") +
		card("Cores", fmt.Sprintf("%.1f", load.Cores), "used of "+commas(int(capacity.VCores)),
			meter(load.Cores, float64(load.Allocated.VCores), float64(capacity.VCores)), commas(int(load.Allocated.VCores))+" allocated")
	if taken := pool - len(inventory.Free); pool > 0 {
		cards += card("Pool", commas(taken), "of "+commas(pool)+" uids taken", meter(float64(taken), 0, float64(pool)),
			fmt.Sprintf("%s free, %s waiting", commas(len(inventory.Free)), commas(len(inventory.Queue))))
	}
	all := ends.Succeeded + ends.Failed + ends.Killed
	return cards + pc.gpuCard() + card("Ended since the start", commas(ends.Succeeded), "of "+commas(all)+" succeeded",
		fill(`<svg class="meter good" aria-hidden="true"><rect width="%s" height="100%%"/></svg>`, percent(float64(ends.Succeeded), float64(all))),
		fmt.Sprintf("%s failed, %s killed, %s refused", commas(ends.Failed), commas(ends.Killed), commas(pc.Vitals.Refusals.Total())))
}

// squares has one for each container. They are for the mouse; the keyboard has the legend, which leads to the list.
func (p page) squares(containers []*domain.ContainerInfo) {
	p.add(`<section><div class="bar"><h2>Containers <span class="faint">%s</span></h2><div class="legend">`, commas(len(containers)))
	counts := map[string]int{}
	for _, c := range containers {
		counts[control.StateOf(c)]++
	}
	for _, state := range slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) }) {
		p.add(`<a class="badge %s" href="%s?q=%s">%s %s</a>`, toneOf(state), containersSection.path, state, commas(counts[state]), state)
	}
	p.add(`</div></div>`)
	if len(containers) == 0 {
		p.add(`<p class="empty">%s</p></section>`, noContainers)
		return
	}
	p.add(`<div class="squares" aria-hidden="true">`)
	for _, c := range containers[:min(len(containers), mostSquares)] {
		p.add(`<a class="%s" tabindex="-1" href="/node/container/%s" title="%s: %s, %s"></a>`, toneOf(control.StateOf(c)), c.ID, c.ID, c.Tenant.User, control.StateOf(c))
	}
	p.add(`</div></section>`)
}

func (pc *pageContext) waitingTable(containers []*domain.ContainerInfo) table {
	t := table{headings: "Container,Submitter,State,For#,Why"}
	for _, c := range containers {
		if why := pc.Why(c); why != "" && !c.Complete {
			t.add(containerLink(c.ID), word(c.Tenant.User), badge(c.State.String()), ageCell(pc.Activity[c.ID].Since, pc.Time), prose(pc.why(c)))
		}
	}
	t.sort("-for")
	t.rows = t.rows[:min(len(t.rows), overviewRows)]
	return t
}

// total is what some containers have together, as far as they have not ended.
type total struct {
	containers      int
	granted, memory int64
	cores           float64
}

func totalsBy[K comparable](pc *pageContext, containers []*domain.ContainerInfo, key func(*domain.ContainerInfo) K) map[K]total {
	totals := map[K]total{}
	for _, c := range containers {
		if t, use := totals[key(c)], pc.Activity[c.ID].Use; !c.Complete {
			totals[key(c)] = total{t.containers + 1, t.granted + c.Capacity.MemoryMB<<20, t.memory + use.MemoryBytes, t.cores + use.Cores}
		}
	}
	return totals
}

func (t total) memoryCell() cell {
	if t.containers == 0 {
		return blank
	}
	return usage(float64(t.memory), float64(t.granted), size(t.memory), size(t.granted))
}

func (t total) coresCell() cell {
	if t.containers == 0 {
		return blank
	}
	return cell{markup: fill("%s", fmt.Sprintf("%.2f", t.cores)), number: t.cores}
}

func (pc *pageContext) submitterTable(containers []*domain.ContainerInfo) table {
	t := table{headings: "Submitter,Containers#,Cores#,Memory#"}
	totals := totalsBy(pc, containers, func(c *domain.ContainerInfo) string { return c.Tenant.User })
	for _, user := range slices.Sorted(maps.Keys(totals)) {
		name := cell{markup: fill(`<a href="%s?q=%s"><bdi>%s</bdi></a>`, containersSection.path, url.QueryEscape(user), user)}
		t.add(name, count(totals[user].containers), totals[user].coresCell(), totals[user].memoryCell())
	}
	t.sort("-memory")
	t.rows = t.rows[:min(len(t.rows), overviewRows)]
	return t
}

func (pc *pageContext) diskTable() table {
	t, cached := table{headings: "Directory,State,Cached#,Used#"}, map[string]int64{}
	for _, resource := range pc.Inventory.Resources {
		cached[resource.Entry.Disk] += resource.Bytes
	}
	for i, disk := range pc.Inventory.Disks {
		used := blank
		if space := pc.Vitals.Space[domain.DiskNumber(i+1)]; space.Bytes > 0 {
			used = usage(float64(space.Bytes-space.FreeBytes), float64(space.Bytes), size(space.Bytes-space.FreeBytes), size(space.Bytes))
		}
		held := blank
		if disk.Local {
			held = bytesCell(cached[disk.Dir])
		}
		t.add(code(disk.Dir), badge(disk.State.String()), held, used)
	}
	return t
}

func labelFacts(labels domain.Labels) (facts []fact) {
	if labels.Partition != nil {
		facts = append(facts, fact{"Partition", word(cmp.Or(*labels.Partition, "The default"))})
	}
	if labels.Attributes != nil {
		for _, attribute := range *labels.Attributes {
			facts = append(facts, fact{attribute.Name, word(cmp.Or(attribute.Value, `""`))})
		}
	}
	return facts
}
