package web

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"bobbin/adapters/control"
	"bobbin/adapters/finished"
	"bobbin/domain"
	"bobbin/domain/inert"
)

// why may name a source, so it is guarded like a log.
func (pc *pageContext) why(c *domain.ContainerInfo) string {
	if why := pc.Why(c); why != "" && pc.reads(c.ID.App()) {
		return sentence(why)
	}
	return ""
}

func roleOf(master, opportunistic bool) string {
	switch {
	case master:
		return "ApplicationMaster"
	case opportunistic:
		return "Opportunistic"
	default:
		return ""
	}
}

func (s *Server) containerPage(w http.ResponseWriter, r request) error {
	id, err := containerIn(r)
	if err != nil {
		return err
	}
	pc := s.newPageContext(r, id.Subject())
	c, reads := pc.Container(id), pc.reads(id.App())
	if !pc.lists(id.App()) || c == nil && pc.Record == nil && (len(pc.Story) == 0 || !reads) {
		return cmp.Or(pc.err, problem(http.StatusNotFound, "This node does not have %s", id))
	}
	logs := table{}
	if app := pc.view(id.App()); app != nil {
		found, _ := s.logsOf(r, *app, id) // it may have none yet
		logs = found.table()
	}
	record := pc.recordOf(id)
	return pc.show(w, containersSection, id.String(), func(p page) {
		pc.describe(p, record, c, reads)
		if !reads {
			pc.charts(p, c)
			pc.withhold(p)
			return
		}
		d := &record.Detail
		if d.Diagnostics != record.Summary.Cause {
			p.text("Diagnostics", d.Diagnostics)
		}
		p.text("Error output", d.ErrorOutput)
		pc.charts(p, c)
		p.panel("Logs", logs)
		p.panel("Story", pc.storyTable())
		p.text("Command", d.Command)
		p.text("Environment", environmentText(d))
		p.panel("Resources", pc.resourcesOf(d, c))
	})
}

// recordOf makes one up from the inventory, if the node keeps none.
func (pc *pageContext) recordOf(id domain.ContainerID) *finished.Record {
	if pc.Record != nil {
		return pc.Record
	}
	record, c := &finished.Record{Summary: finished.Summary{ID: id}}, pc.Container(id)
	if c == nil {
		return record
	}
	record.Summary.User = c.Tenant.User
	record.Detail = finished.Detail{
		UID: c.Tenant.UID, MemoryMB: c.Capacity.MemoryMB, VCores: c.Capacity.VCores, Master: c.Master, Opportunistic: c.Opportunistic, Tag: c.Tag, Allocated: c.Created,
	}
	if c.Complete {
		record.Summary, record.Detail.Diagnostics = *pc.summaryOf(c, nil), c.Outcome.Diagnostics
	}
	return record
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

func environmentText(d *finished.Detail) string {
	var lines []string
	for _, variable := range d.Environment {
		lines = append(lines, inert.Line(variable))
	}
	if d.MoreVariables > 0 {
		lines = append(lines, fmt.Sprintf("And %d more.", d.MoreVariables))
	}
	return strings.Join(lines, "\n")
}

// resourcesOf has the cache's entries while the container holds them, and else what it has asked for.
func (pc *pageContext) resourcesOf(d *finished.Detail, c *domain.ContainerInfo) table {
	if c != nil && len(pc.ResourcesOf(c)) > 0 {
		return resourceTable(pc.ResourcesOf(c))
	}
	t := table{headings: "Source,Link,Type,Visibility"}
	for _, r := range d.Resources {
		t.add(code(r.Source), word(r.Link), word(string(r.Type)), word(string(r.Visibility)))
	}
	if d.MoreResources > 0 {
		t.note = fmt.Sprintf("And %d more.", d.MoreResources)
	}
	return t
}

// title says for how long the subject has been in its state, unless that is blank.
func (p page) title(id any, state string, age cell) {
	since := fill("for %s", age.markup)
	if slices.Contains(domain.Endings(), domain.Ending(state)) {
		since = fill("%s ago", age.markup)
	}
	p.add(`<div class="title"><h1><code>%s</code></h1>%s%s</div>`, id, badge(state).markup, when(age != blank, fill(`<span class="faint age">%s</span>`, since)))
}

// describe puts how a container has ended, or what it waits for, before all else. It takes nil for one that the node only remembers.
func (pc *pageContext) describe(p page, record *finished.Record, c *domain.ContainerInfo, reads bool) {
	s, d := &record.Summary, &record.Detail
	exit, gpus, granted := blank, blank, blank
	switch {
	case s.Ending != "":
		p.title(s.ID, string(s.Ending), ageCell(s.Ended, pc.Time))
	case c != nil:
		p.title(s.ID, c.State.String(), ageCell(pc.Activity[s.ID].Since, pc.Time))
	default:
		p.title(s.ID, cmp.Or(pc.lastState(), domain.ContainerRetired.String()), blank)
	}
	if reads && s.Cause != "" {
		p.callout(cmp.Or(map[domain.Ending]string{domain.Succeeded: "calm", domain.Killed: "warn"}[s.Ending], "bad"), s.Cause, s.LastWords)
	}
	if c != nil {
		if why := pc.why(c); why != "" {
			p.callout("warn", why+".", "")
		}
		gpus = pc.gpusOf(c)
	}
	if s.Ending != "" && s.Ending != domain.Refused {
		exit = word(fmt.Sprint(int(s.Status)))
	}
	if d.MemoryMB > 0 {
		granted = word(size(d.MemoryMB<<20) + ", " + english.Plural(int(d.VCores), "core", ""))
	}
	facts := []fact{
		{"Exit status", exit}, {"Application", appLink(s.ID.App())}, {"Submitter", word(s.User)}, {"Uid", uidLink(d.UID)}, {"Granted", granted}, {"GPUs", gpus},
		{"Role", word(roleOf(d.Master, d.Opportunistic))}, {"Allocated", timeCell(d.Allocated)}, {"Began", timeCell(d.Began)}, {"Ended", timeCell(s.Ended)},
	}
	if reads {
		facts = append(facts, privateFacts(record)...)
	}
	p.facts(facts...)
}

func privateFacts(record *finished.Record) []fact {
	s, peak := &record.Summary, record.Detail.Peak
	facts := []fact{{"Tag", tagCell(record.Detail.Tag)}}
	add := func(known bool, name string, value cell) {
		if known && s.Ending != "" {
			facts = append(facts, fact{name, value})
		}
	}
	add(s.Times > 1, "Refusals", count(s.Times))
	add(peak.MemoryBytes > 0, "Peak memory", bytesCell(peak.MemoryBytes))
	add(peak.KernelBytes > 0, "Peak with cached files", bytesCell(peak.KernelBytes))
	add(peak.Cores > 0, "Peak cores", word(fmt.Sprintf("%.2f", peak.Cores)))
	add(peak.DiskBytes > 0, "Peak disk", bytesCell(peak.DiskBytes))
	add(peak.CPU > 0, "Processor time", word(fineSpan(peak.CPU)))
	add(s.Launched, "Output", logsLink(s.ID, s.User))
	return facts
}

func (pc *pageContext) charts(p page, c *domain.ContainerInfo) {
	if c == nil || len(pc.Samples) == 0 {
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
		card("Memory", size(last.MemoryBytes), "of "+size(granted), memory, fmt.Sprintf("%s. At its peak, %s", window, size(pc.Activity[c.ID].PeakBytes))),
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
