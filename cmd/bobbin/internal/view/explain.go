package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"bobbin/adapters/control"
	"bobbin/adapters/finished"
	"bobbin/domain"
	"bobbin/domain/inert"
	"bobbin/domain/tags"
)

type explanation struct {
	Time     time.Time      `json:"time"`
	ID       domain.Subject `json:"id"`
	State    string         `json:"state"`
	User     string         `json:"user,omitempty"`
	UID      domain.UID     `json:"uid,omitempty"`
	Doing    domain.Op      `json:"doing,omitempty"`
	Failures int            `json:"failures,omitempty"`
	// Since is when a container entered its state.
	Since time.Time `json:"state_since,omitzero"`
	Use   *use      `json:"use,omitempty"`
	Tag   tags.Tag  `json:"tag,omitempty"`
	// Why says what it waits for, where its state does not.
	Why         string             `json:"why,omitempty"`
	ExitStatus  *domain.ExitStatus `json:"exit_status,omitempty"`
	Diagnostics string             `json:"diagnostics,omitempty"`
	past
	// Ends counts all of an application's containers that have ended, and Finished has the latest of each kind.
	Ends     map[domain.Ending]int `json:"ends,omitempty"`
	Finished []endedRow            `json:"finished,omitempty"`
	// Leases has its own, or those that it waits behind.
	Leases     []lease     `json:"leases,omitempty"`
	Containers []container `json:"containers,omitempty"`
	Resources  []resource  `json:"resources,omitempty"`
	GPUs       []gpuRow    `json:"gpus,omitempty"`
	Story      []change    `json:"story"`
}

// past is what a container's record adds.
type past struct {
	Outcome     domain.Ending `json:"outcome,omitempty"`
	Began       time.Time     `json:"began,omitzero"`
	Ended       time.Time     `json:"ended,omitzero"`
	ErrorOutput string        `json:"error_output,omitempty"`
	Peak        *peak         `json:"peak,omitempty"`
	Command     string        `json:"command,omitempty"`
	Environment []string      `json:"environment,omitempty"`
	// These count what the record had no room for.
	MoreVariables int `json:"more_variables,omitempty"`
	MoreResources int `json:"more_resources,omitempty"`

	// cause is the diagnostics without the error output.
	cause string
}

type container struct {
	ID    domain.ContainerID `json:"id"`
	State string             `json:"state"`
}

type resource struct {
	Link   string `json:"link,omitempty"`
	Source string `json:"source"`
	// State is empty once the container has let go of it.
	State string `json:"state,omitempty"`
}

type change struct {
	Time   time.Time `json:"time"`
	Event  string    `json:"event"`
	State  string    `json:"state"`
	Detail string    `json:"detail,omitempty"`
}

// Explain shows a container, an application or a uid. It reports false if the node neither holds nor remembers it.
func Explain(report control.Report, subject domain.Subject, ended []finished.Summary) (View, bool) {
	e := &explanation{Time: report.Time, ID: subject, Story: each(report.Story, func(c control.Change) change {
		return change{Time: c.Time, Event: c.Trigger, State: c.To, Detail: c.Detail}
	})}
	if len(e.Story) > 0 {
		e.State = e.Story[len(e.Story)-1].State
	}
	if id, ok := subject.Container(); ok {
		e.container(report, id)
		e.recall(report.Record, report.Container(id) != nil)
	} else if id, ok := subject.App(); ok {
		e.application(report, id)
		e.Finished = each(ended, endedRowOf)
	} else if uid, ok := subject.UID(); ok {
		e.uid(report.Inventory, uid)
	}
	return e, e.State != ""
}

func stand[S domain.State](e *explanation, inventory domain.Inventory, standing domain.Standing[S], tenant domain.Tenant) {
	e.State, e.Doing, e.Failures = standing.State.String(), standing.Doing, standing.Failures
	e.User, e.UID = tenant.User, tenant.UID
	for _, info := range inventory.Leases {
		if info.Tenant == tenant {
			e.Leases = append(e.Leases, leaseOf(info))
		}
	}
}

func (e *explanation) container(report control.Report, id domain.ContainerID) {
	inventory := report.Inventory
	info := report.Container(id)
	if info == nil {
		return
	}
	stand(e, inventory, info.Standing, info.Tenant)
	if info.Outcome != nil {
		e.ExitStatus, e.Diagnostics = &info.Outcome.Status, info.Outcome.Diagnostics
		e.cause = e.Diagnostics
	} else {
		e.queue(report, id.App())
	}
	e.Why, e.Since = report.Why(info), report.Activity[id].Since
	e.Tag, e.Use = info.Tag, new(useOf(&report, info))
	e.GPUs = gpusOf(inventory.GPUs).heldBy(id)
	for _, r := range report.ResourcesOf(info) {
		e.Resources = append(e.Resources, resource{Source: r.Source.Scheme + "://" + r.Source.Authority + r.Source.Path, State: r.State.String()})
	}
}

func (e *explanation) recall(record *finished.Record, held bool) {
	if record == nil {
		return
	}
	s, d := &record.Summary, &record.Detail
	e.past = past{
		Outcome: s.Ending, Began: d.Began, Ended: s.Ended, ErrorOutput: d.ErrorOutput, Peak: peakOf(d.Peak), Command: d.Command, Environment: d.Environment,
		MoreVariables: d.MoreVariables, cause: e.cause,
	}
	if len(e.Resources) == 0 {
		e.Resources, e.MoreResources = each(d.Resources, func(r finished.Resource) resource { return resource{Link: r.Link, Source: r.Source} }), d.MoreResources
	}
	if !held {
		e.State, e.User, e.UID, e.Tag = domain.ContainerRetired.String(), s.User, d.UID, d.Tag
		e.Use = &use{Granted: amount{MemoryMB: d.MemoryMB, VCores: d.VCores}, PeakBytes: d.Peak.MemoryBytes}
	}
	switch s.Ending {
	case "":
	case domain.Refused:
		e.State, e.Diagnostics, e.cause, e.Use, e.Peak = string(s.Ending), s.Cause, s.Cause, nil, nil
	default:
		e.ExitStatus, e.Diagnostics, e.cause = &s.Status, d.AsTold(), d.Diagnostics
	}
}

func (e *explanation) application(report control.Report, id domain.AppID) {
	inventory := report.Inventory
	if past := report.App; past != nil {
		e.State, e.User, e.Why, e.Ended, e.Ends = domain.AppGone.String(), past.User, past.Logs.Message, past.Finished, past.Ends
	}
	if app := report.Application(id); app != nil {
		stand(e, inventory, app.Standing, app.Tenant)
		e.Why = app.Logs.Message
		e.queue(report, id)
	}
	e.listContainers(inventory, func(c domain.ContainerInfo) bool { return c.ID.App() == id })
}

func (e *explanation) uid(inventory domain.Inventory, uid domain.UID) {
	if at := slices.Index(inventory.Free, uid); at >= 0 {
		e.State, e.Why = domain.LeaseFree.String(), fmt.Sprintf("it is number %d of %d to go out", at+1, len(inventory.Free))
	}
	if at := slices.IndexFunc(inventory.Leases, func(l domain.LeaseInfo) bool { return l.Tenant.UID == uid }); at >= 0 {
		info := inventory.Leases[at]
		stand(e, inventory, info.Standing, info.Tenant)
		e.Why = info.Problem
		e.listContainers(inventory, func(c domain.ContainerInfo) bool { return c.Tenant == info.Tenant })
	}
}

func (e *explanation) queue(report control.Report, id domain.AppID) {
	e.Why = cmp.Or(report.WhyNoUID(id), e.Why)
	if slices.Contains(report.Inventory.Queue, id) {
		e.Leases = poolOf(report).Leases
	}
}

func (e *explanation) listContainers(inventory domain.Inventory, belongs func(domain.ContainerInfo) bool) {
	for _, c := range inventory.Containers {
		if belongs(c) {
			e.Containers = append(e.Containers, container{ID: c.ID, State: c.State.String()})
		}
	}
}

func (e *explanation) render(p *page) {
	var facts [][]string
	fact := func(known bool, name string, value any) {
		if known {
			facts = append(facts, []string{name + ":", fmt.Sprint(value)})
		}
	}
	fact(true, "ID", e.ID)
	fact(e.Outcome == "", "State", e.State)
	fact(e.Outcome != "", "Outcome", e.Outcome)
	if e.ExitStatus != nil {
		fact(true, "Exit status", int(*e.ExitStatus))
	}
	cause, _, more := strings.Cut(e.cause, "\n")
	fact(cause != "", "Cause", cause)
	fact(!e.Since.IsZero() && e.Outcome == "", "For", age(e.Since, e.Time))
	fact(!e.Began.IsZero(), "Began", stamp(e.Began))
	fact(!e.Ended.IsZero(), "Ended", stamp(e.Ended))
	fact(e.Why != "", "Why", e.Why)
	fact(e.User != "", "User", e.User)
	fact(e.UID != 0, "UID", e.UID)
	fact(e.Tag != 0, "Tag", e.Tag)
	if e.Use != nil && e.Outcome != "" {
		fact(e.Use.Granted != amount{}, "Granted", size(e.Use.Granted.MemoryMB<<20)+", "+english.Plural(int(e.Use.Granted.VCores), "core", ""))
	} else if e.Use != nil {
		fact(true, "Memory", e.Use.memory())
		fact(true, "Cores", e.Use.cores())
	}
	if e.Peak != nil {
		fact(e.Peak.String() != "", "At its peak", e.Peak)
		fact(e.Peak.CPUSeconds > 0, "Processor time", fmt.Sprintf("%.2fs", e.Peak.CPUSeconds))
	}
	fact(e.Doing != "", "Doing", e.Doing)
	fact(e.Failures > 0, "Failed attempts", e.Failures)
	fact(e.Ends != nil, "Containers", tally(e.Ends))
	p.table(facts)
	if more {
		p.block("DIAGNOSTICS", e.cause)
	}
	p.block("ERROR OUTPUT", e.ErrorOutput)
	p.ended(e.Finished)
	e.renderUnlisted(p)
	p.leases(e.Leases, e.Time)
	p.section("CONTAINER,STATE", each(e.unended(), func(c container) []string { return []string{c.ID.String(), c.State} }))
	p.gpus(e.GPUs)
	p.block("COMMAND", e.Command)
	p.block("ENVIRONMENT", append(each(e.Environment, inert.Line), andMore(e.MoreVariables)...)...)
	p.section("RESOURCE,LINK,STATE", each(e.Resources, func(r resource) []string { return []string{r.Source, cmp.Or(r.Link, "-"), cmp.Or(r.State, "-")} }))
	for _, line := range andMore(e.MoreResources) {
		p.line("%s", line)
	}
	p.section("TIME,EVENT,STATE,DETAIL", each(e.Story, func(c change) []string { return []string{fineStamp(c.Time), c.Event, c.State, c.Detail} }))
}

func andMore(count int) []string {
	if count == 0 {
		return nil
	}
	return []string{fmt.Sprintf("And %d more.", count)}
}

// unended leaves out the containers that are shown among the finished.
func (e *explanation) unended() []container {
	return slices.DeleteFunc(slices.Clone(e.Containers), func(c container) bool {
		return slices.ContainsFunc(e.Finished, func(r endedRow) bool { return r.ID == c.ID && r.Outcome != domain.Refused })
	})
}

func (e *explanation) renderUnlisted(p *page) {
	unlisted := 0
	for _, count := range e.Ends {
		unlisted += count
	}
	for _, row := range e.Finished {
		unlisted -= max(row.Refusals, 1)
	}
	if unlisted > 0 {
		p.line("And %d earlier ones, which \"bobbin ps --all --last 0 %s\" shows.", unlisted, e.ID)
	}
}
