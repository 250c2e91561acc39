package web

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"

	"bobbin/adapters/control"
	"bobbin/adapters/finished"
	"bobbin/domain"
)

const (
	noContainers = "No container is on this node."
	// mostEnded bounds what a list reads of the records, which it does at each renewal.
	mostEnded = 1000
	// notEnded is the outcome of those that have none.
	notEnded domain.Ending = "none"
)

// outcomeIn returns the only outcome that a caller wants listed, if any.
func outcomeIn(r request) (domain.Ending, error) {
	outcome := domain.Ending(r.URL.Query().Get("outcome"))
	if outcome != "" && outcome != notEnded && !slices.Contains(domain.Endings(), outcome) {
		return "", problem(http.StatusBadRequest, "outcome must be succeeded, failed, killed, refused or none, not %q", outcome)
	}
	return outcome, nil
}

func (s *Server) containersPage(w http.ResponseWriter, r request) error {
	outcome, err := outcomeIn(r)
	if err != nil {
		return err
	}
	pc, q := s.newPageContext(r, domain.Subject{}), finished.Query{Most: mostEnded}
	if outcome != "" {
		q.Endings = []domain.Ending{outcome}
	}
	t := pc.containerTable(pc.listed(), pc.endedOnNode(q, r.URL.Query().Get("q")), outcome)
	return pc.show(w, containersSection, "Containers", func(p page) {
		p.add(`<h1 class="unseen">Containers</h1>`)
		p.listing(r, "Containers", t)
	})
}

// containerTable has those that the node holds, and then those that it only remembers.
func (pc *pageContext) containerTable(held []*domain.ContainerInfo, ended finished.Listing, only domain.Ending) table {
	t := table{headings: "Container,Submitter,State,For#,Cores#,Memory#,Note,Logs", empty: noContainers, byOutcome: true}
	if only != "" {
		t.empty = "No container has that outcome."
	}
	if ended.Total > len(ended.Summaries) {
		t.note = fmt.Sprintf("Of %s that have ended, this has the latest %s. An outcome, a submitter's name or an application's page leads further back.",
			commas(ended.Total), commas(len(ended.Summaries)))
	}
	unshown := map[domain.ContainerID]*finished.Summary{}
	for i := range ended.Summaries {
		if s := &ended.Summaries[i]; s.Ending != domain.Refused {
			unshown[s.ID] = s
		}
	}
	for _, c := range held {
		if !c.Complete && cmp.Or(only, notEnded) == notEnded {
			t.add(pc.liveRow(c)...)
		} else if c.Complete && (only == "" || only == c.Outcome.Status.Ending()) {
			t.add(pc.endedRow(pc.summaryOf(c, unshown[c.ID]))...)
		}
		delete(unshown, c.ID)
	}
	for i := range ended.Summaries {
		if s := &ended.Summaries[i]; s.Ending == domain.Refused || unshown[s.ID] != nil {
			t.add(pc.endedRow(s)...)
		}
	}
	return t
}

func (pc *pageContext) liveRow(c *domain.ContainerInfo) []cell {
	activity, cores, memory, logs := pc.Activity[c.ID], blank, blank, blank
	if use := activity.Use; !use.Time.IsZero() {
		granted := c.Capacity.MemoryMB << 20
		memory = usage(float64(use.MemoryBytes), float64(granted), size(use.MemoryBytes), size(granted))
		cores = cell{markup: fill(`%s <span class="faint">/ %s</span>`, fmt.Sprintf("%.2f", use.Cores), c.Capacity.VCores), number: use.Cores}
	}
	if pc.reads(c.ID.App()) {
		logs = logsLink(c.ID, c.Tenant.User)
	}
	note := cmp.Or(pc.why(c), roleOf(c.Master, c.Opportunistic))
	return []cell{containerLink(c.ID), word(c.Tenant.User), badge(control.StateOf(c)), ageCell(activity.Since, pc.Time), cores, memory, prose(note), logs}
}

func (pc *pageContext) endedRow(s *finished.Summary) []cell {
	logs := blank
	if s.Launched && pc.reads(s.ID.App()) {
		logs = logsLink(s.ID, s.User)
	}
	return []cell{containerLink(s.ID), word(s.User), badge(string(s.Ending)), ageCell(s.Ended, pc.Time), blank, blank, pc.causeCell(s), logs}
}

// causeCell may quote the error output, so it is guarded like a log.
func (pc *pageContext) causeCell(s *finished.Summary) cell {
	told := pc.reads(s.ID.App()) && s.Cause != ""
	switch {
	case s.Ending == domain.Succeeded || s.Ending == domain.Refused && !told:
		return prose("")
	case !told:
		return prose(fmt.Sprint("Exit status ", int(s.Status)))
	case s.Times > 1:
		return prose(commas(s.Times) + " times, and last: " + s.Cause)
	default:
		return prose(s.Why())
	}
}

// failureTable has the latest. It leaves out those that their application or the ResourceManager has had stopped.
func (pc *pageContext) failureTable() table {
	const searched = 200
	t := table{headings: "Container,Submitter,Outcome,Ago#,Cause"}
	asked := []domain.ExitStatus{domain.ExitKilledByMaster, domain.ExitKilledByManager, domain.ExitAppFinished}
	for _, s := range pc.endedOnNode(finished.Query{Endings: troubles, Most: searched}, "").Summaries {
		if len(t.rows) < overviewRows && !slices.Contains(asked, s.Status) {
			t.add(containerLink(s.ID), word(s.User), badge(string(s.Ending)), ageCell(s.Ended, pc.Time), pc.causeCell(&s))
		}
	}
	return t
}

var troubles = []domain.Ending{domain.Failed, domain.Killed, domain.Refused}
