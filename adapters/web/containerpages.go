package web

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"bobbin/adapters/control"
	"bobbin/domain"
)

const (
	noContainers = "No container is on this node."
	withheld     = "The rest is for those who may read its logs: its owner, its view ACL and yarn.admin.acl."
)

// stateOf tells how a container has ended, in place of the states that follow.
func stateOf(c *domain.ContainerInfo) string {
	if c.Complete {
		return string(c.Outcome.Status.Ending())
	}
	return c.State.String()
}

// why may name a source, so it is guarded like a log.
func (pc *pageContext) why(c *domain.ContainerInfo) string {
	if why := pc.Why(c); why != "" && pc.reads(c.ID.App()) {
		return sentence(why)
	}
	return ""
}

func (pc *pageContext) containerTable(containers []*domain.ContainerInfo) table {
	t := table{headings: "Container,Submitter,State,For#,Cores#,Memory#,Note,Logs", empty: noContainers}
	for _, c := range containers {
		activity, note := pc.Activity[c.ID], pc.why(c)
		cores, memory, logs := blank, blank, blank
		if use := activity.Use; !c.Complete && !use.Time.IsZero() {
			granted := c.Capacity.MemoryMB << 20
			memory = usage(float64(use.MemoryBytes), float64(granted), size(use.MemoryBytes), size(granted))
			cores = cell{markup: fill(`%s <span class="faint">/ %s</span>`, fmt.Sprintf("%.2f", use.Cores), c.Capacity.VCores), number: use.Cores}
		}
		if c.Complete {
			note = fmt.Sprint("Exit status ", int(c.Outcome.Status))
		}
		if pc.reads(c.ID.App()) {
			logs = logsLink(c.ID, c.Tenant.User)
		}
		t.add(containerLink(c.ID), word(c.Tenant.User), badge(stateOf(c)), ageCell(activity.Since, pc.Time), cores, memory, prose(cmp.Or(note, roleOf(c))), logs)
	}
	return t
}

func roleOf(c *domain.ContainerInfo) string {
	switch {
	case c.Master:
		return "ApplicationMaster"
	case c.Opportunistic:
		return "Opportunistic"
	default:
		return ""
	}
}

func (s *Server) containersPage(w http.ResponseWriter, r request) error {
	pc := s.newPageContext(r, domain.Subject{})
	t := pc.containerTable(pc.listed())
	return pc.show(w, containersSection, "Containers", func(p page) {
		p.add(`<h1 class="unseen">Containers</h1>`)
		p.listing(r, "Containers", t)
	})
}

func (s *Server) containerPage(w http.ResponseWriter, r request) error {
	id, err := containerIn(r)
	if err != nil {
		return err
	}
	pc := s.newPageContext(r, id.Subject())
	at := slices.IndexFunc(pc.Inventory.Containers, func(c domain.ContainerInfo) bool { return c.ID == id })
	reads := pc.reads(id.App())
	if !pc.lists(id.App()) || at < 0 && (len(pc.Story) == 0 || !reads) {
		return cmp.Or(pc.err, problem(http.StatusNotFound, "This node does not have %s", id))
	}
	logs := table{}
	if app := pc.view(id.App()); app != nil {
		found, _ := s.logsOf(r, *app, id) // it may have none yet
		logs = found.table()
	}
	return pc.show(w, containersSection, id.String(), func(p page) {
		if at < 0 {
			p.title(id, pc.lastState(), blank)
			p.facts(fact{"Application", appLink(id.App())})
		} else {
			pc.describe(p, &pc.Inventory.Containers[at], reads)
		}
		if !reads {
			p.add(`<p class="empty">%s</p>`, withheld)
			return
		}
		p.panel("Logs", logs)
		p.panel("Story", pc.storyTable())
		if at >= 0 {
			p.panel("Resources", resourceTable(pc.ResourcesOf(&pc.Inventory.Containers[at])))
		}
	})
}

// title says for how long the subject has been in its state, unless that is blank.
func (p page) title(id any, state string, age cell) {
	p.add(`<div class="title"><h1><code>%s</code></h1>%s%s</div>`, id, badge(state).markup, when(age != blank, fill(`<span class="faint age">for %s</span>`, age.markup)))
}

func (pc *pageContext) describe(p page, c *domain.ContainerInfo, reads bool) {
	activity, exit, tag := pc.Activity[c.ID], blank, blank
	p.title(c.ID, stateOf(c), ageCell(activity.Since, pc.Time))
	if why := pc.why(c); why != "" {
		p.callout("warn", why+".", "")
	}
	if c.Complete {
		exit = word(fmt.Sprint(int(c.Outcome.Status)))
	}
	if reads {
		tag = tagCell(c.Tag)
	}
	p.facts(
		fact{"Application", appLink(c.ID.App())}, fact{"Submitter", word(c.Tenant.User)}, fact{"Uid", uidLink(c.Tenant.UID)},
		fact{"Granted", word(size(c.Capacity.MemoryMB<<20) + ", " + english.Plural(int(c.Capacity.VCores), "core", ""))},
		fact{"GPUs", pc.gpusOf(c)},
		fact{"Role", word(roleOf(c))}, fact{"Tag", tag}, fact{"Allocated", timeCell(c.Created)},
		fact{"Exit status", exit},
	)
	if reads && c.Outcome != nil && c.Outcome.Diagnostics != "" {
		p.add(`<section><h2>Diagnostics</h2><pre id="diagnostics">%s</pre></section>`, c.Outcome.Diagnostics)
	}
	if len(pc.Samples) == 0 {
		return
	}
	last := pc.Samples[len(pc.Samples)-1]
	granted, window := c.Capacity.MemoryMB<<20, "Over the last "+span(last.Time.Sub(pc.Samples[0].Time))
	if c.Complete {
		window = "As measured until " + stamp(last.Time)
	}
	memory := chart(pc.Samples, float64(granted), func(s control.Sample) float64 { return float64(s.MemoryBytes) })
	cores := chart(pc.Samples, float64(c.Capacity.VCores), func(s control.Sample) float64 { return s.Cores })
	p.add(`<div class="cards">%s%s</div>`,
		card("Memory", size(last.MemoryBytes), "of "+size(granted), memory, fmt.Sprintf("%s. At its peak, %s", window, size(activity.PeakBytes))),
		card("Cores", fmt.Sprintf("%.2f", last.Cores), fmt.Sprint("of ", c.Capacity.VCores), cores, window))
}

// chart draws samples from left to right, under a dashed line for what was granted.
func chart(samples []control.Sample, granted float64, value func(control.Sample) float64) markup {
	top := max(granted, 1e-9)
	for _, sample := range samples {
		top = max(top, value(sample))
	}
	height := func(v float64) string { return fmt.Sprintf("%.1f", 100-96*v/top) }
	if len(samples) == 1 {
		samples = []control.Sample{samples[0], samples[0]}
	}
	var points strings.Builder
	for i, sample := range samples {
		fmt.Fprintf(&points, "%.1f,%s ", 100*float64(i)/float64(len(samples)-1), height(value(sample)))
	}
	return fill(`<svg class="chart" viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">`+
		`<polygon points="0,100 %[1]s100,100"/><polyline points="%[1]s"/><line x1="0" x2="100" y1="%[2]s" y2="%[2]s"/></svg>`, points.String(), height(granted))
}
