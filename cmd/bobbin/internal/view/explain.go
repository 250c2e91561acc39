package view

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"bobbin/adapters/control"
	"bobbin/domain"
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
	// Leases has its own, or those that it waits behind.
	Leases     []lease     `json:"leases,omitempty"`
	Containers []container `json:"containers,omitempty"`
	Resources  []resource  `json:"resources,omitempty"`
	GPUs       []gpuRow    `json:"gpus,omitempty"`
	Story      []change    `json:"story"`
}

type container struct {
	ID    domain.ContainerID `json:"id"`
	State string             `json:"state"`
}

type resource struct {
	Source string `json:"source"`
	State  string `json:"state"`
}

type change struct {
	Time   time.Time `json:"time"`
	Event  string    `json:"event"`
	State  string    `json:"state"`
	Detail string    `json:"detail,omitempty"`
}

// Explain shows a container, an application or a uid. It reports false if the node neither holds nor remembers it.
func Explain(report control.Report, subject domain.Subject) (View, bool) {
	e := &explanation{Time: report.Time, ID: subject, Story: each(report.Story, func(c control.Change) change {
		return change{Time: c.Time, Event: c.Trigger, State: c.To, Detail: c.Detail}
	})}
	if len(e.Story) > 0 {
		e.State = e.Story[len(e.Story)-1].State
	}
	if id, ok := subject.Container(); ok {
		e.container(report, id)
	} else if id, ok := subject.App(); ok {
		e.application(report, id)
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
	at := slices.IndexFunc(inventory.Containers, func(c domain.ContainerInfo) bool { return c.ID == id })
	if at < 0 {
		return
	}
	info := inventory.Containers[at]
	stand(e, inventory, info.Standing, info.Tenant)
	if info.Outcome != nil {
		e.ExitStatus, e.Diagnostics = &info.Outcome.Status, info.Outcome.Diagnostics
	} else {
		e.queue(report, id.App())
	}
	e.Why, e.Since = report.Why(&info), report.Activity[id].Since
	e.Tag, e.Use = info.Tag, new(useOf(&report, &info))
	e.GPUs = gpusOf(inventory.GPUs).heldBy(id)
	for _, r := range report.ResourcesOf(&info) {
		e.Resources = append(e.Resources, resource{Source: r.Source.Scheme + "://" + r.Source.Authority + r.Source.Path, State: r.State.String()})
	}
}

func (e *explanation) application(report control.Report, id domain.AppID) {
	inventory := report.Inventory
	if at := slices.IndexFunc(inventory.Apps, func(a domain.AppInfo) bool { return a.ID == id }); at >= 0 {
		stand(e, inventory, inventory.Apps[at].Standing, inventory.Apps[at].Tenant)
		e.Why = inventory.Apps[at].Logs.Message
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
	fact(true, "State", e.State)
	fact(!e.Since.IsZero(), "For", age(e.Since, e.Time))
	fact(e.Why != "", "Why", e.Why)
	fact(e.User != "", "User", e.User)
	fact(e.UID != 0, "UID", e.UID)
	fact(e.Tag != 0, "Tag", e.Tag)
	if e.Use != nil {
		fact(true, "Memory", e.Use.memory())
		fact(e.Use.PeakBytes > 0, "At its peak", size(e.Use.PeakBytes))
		fact(true, "Cores", e.Use.cores())
	}
	fact(e.Doing != "", "Doing", e.Doing)
	fact(e.Failures > 0, "Failed attempts", e.Failures)
	if e.ExitStatus != nil {
		fact(true, "Exit status", int(*e.ExitStatus))
	}
	fact(e.Diagnostics != "", "Diagnostics", e.Diagnostics)
	p.table(facts)
	p.leases(e.Leases, e.Time)
	p.section("CONTAINER,STATE", each(e.Containers, func(c container) []string { return []string{c.ID.String(), c.State} }))
	p.gpus(e.GPUs)
	p.section("RESOURCE,STATE", each(e.Resources, func(r resource) []string { return []string{r.Source, r.State} }))
	p.section("TIME,EVENT,STATE,DETAIL", each(e.Story, func(c change) []string { return []string{fineStamp(c.Time), c.Event, c.State, c.Detail} }))
}
