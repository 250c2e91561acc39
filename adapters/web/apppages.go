package web

import (
	"cmp"
	"net/http"
	"slices"

	"bobbin/adapters/finished"
	"bobbin/domain"
	"bobbin/ports"
)

func appIn(r request) (domain.AppID, error) { return idIn(r, "app", domain.ParseAppID) }

func idIn[ID any](r request, name string, parse func(string) (ID, error)) (ID, error) {
	id, err := parse(r.PathValue(name))
	if err != nil {
		return id, problem(http.StatusBadRequest, "%v", err)
	}
	return id, nil
}

func (s *Server) appsPage(w http.ResponseWriter, r request) error {
	pc := s.newPageContext(r, domain.Subject{})
	pc.recallAll()
	t := table{headings: "Application,Submitter,Uid,State,Containers#,Cores#,Memory#,Ended,Log upload", empty: "No application is on this node."}
	totals := totalsBy(pc, pc.listed(), func(c *domain.ContainerInfo) domain.AppID { return c.ID.App() })
	held := map[domain.AppID]bool{}
	for _, app := range pc.Inventory.Apps {
		if held[app.ID] = true; pc.lists(app.ID) {
			sum := totals[app.ID]
			t.add(appLink(app.ID), word(app.Tenant.User), uidLink(app.Tenant.UID), badge(app.State.String()),
				count(sum.containers), sum.coresCell(), sum.memoryCell(), endsCell(pc.recall(app.ID)), word(string(app.Logs.Status)))
		}
	}
	t.sort("-containers") // those that only keep their logs here can be many
	for _, past := range pc.remembered {
		if !held[past.ID] && pc.lists(past.ID) {
			t.add(appLink(past.ID), word(past.User), blank, badge(domain.AppGone.String()), blank, blank, blank, endsCell(&past), word(string(past.Logs.Status)))
		}
	}
	return pc.show(w, appsSection, "Applications", func(p page) {
		p.add(`<h1 class="unseen">Applications</h1>`)
		p.listing(r, "Applications", t)
	})
}

// endsCell tells how many of an application's containers have ended in each way, and leads to them.
func endsCell(past *finished.Tally) (all cell) {
	for _, ending := range domain.Endings() {
		if past != nil && past.Ends[ending] > 0 {
			text := commas(past.Ends[ending]) + " " + string(ending)
			all.markup += fill(`<a class="badge %s" href="%s?outcome=%s">%s</a> `, toneOf(string(ending)), pagePath(past.ID.Subject()), ending, text)
			all.text += text + " "
		}
	}
	return cmp.Or(all, blank)
}

func (s *Server) appPage(w http.ResponseWriter, r request) error {
	id, idErr := appIn(r)
	outcome, outcomeErr := outcomeIn(r)
	if err := cmp.Or(idErr, outcomeErr); err != nil {
		return err
	}
	pc := s.newPageContext(r, id.Subject())
	held, reads := pc.Application(id), pc.reads(id)
	if !pc.lists(id) || held == nil && pc.App == nil && (len(pc.Story) == 0 || !reads) {
		return cmp.Or(pc.err, problem(http.StatusNotFound, "This node does not have %s", id))
	}
	app, state, ended := domain.AppInfo{}, pc.lastState(), blank
	if past := pc.App; past != nil {
		app.Tenant.User, app.Logs, state, ended = past.User, past.Logs, domain.AppGone.String(), timeCell(past.Finished)
	}
	if held != nil {
		app, state = *held, held.State.String()
	}
	own := slices.DeleteFunc(pc.listed(), func(c *domain.ContainerInfo) bool { return c.ID.App() != id })
	containers := pc.containerTable(own, pc.endedIn(id, outcome), outcome)
	if outcome == "" {
		containers.empty = "It has no container on this node."
		pc.addUnrecorded(&containers, id)
	}
	return pc.show(w, appsSection, id.String(), func(p page) {
		p.title(id, state, blank)
		if why := pc.WhyNoUID(id); why != "" {
			p.callout("warn", sentence(why)+".", "")
		}
		sum := totalsBy(pc, own, func(*domain.ContainerInfo) bool { return true })[true]
		p.facts(fact{"Submitter", word(app.Tenant.User)}, fact{"Uid", uidLink(app.Tenant.UID)}, fact{"Cores", sum.coresCell()}, fact{"Memory", sum.memoryCell()},
			fact{"Ended", endsCell(pc.App)}, fact{"Finished", ended}, fact{"Log upload", word(string(app.Logs.Status))})
		p.listing(r, "Containers", containers)
		if !reads {
			pc.withhold(p)
			return
		}
		if app.Logs.Message != "" {
			p.callout("calm", "Its logs:", app.Logs.Message)
		}
		p.panel("Story", pc.storyTable())
	})
}

// endedIn has what went wrong first, so that no number of successes hides it.
func (pc *pageContext) endedIn(id domain.AppID, only domain.Ending) (all finished.Listing) {
	kinds := [][]domain.Ending{troubles, {domain.Succeeded}}
	if only != "" {
		kinds = [][]domain.Ending{{only}}
	}
	for _, endings := range kinds {
		some := pc.ended(finished.Query{App: id, Endings: endings, Most: mostEnded})
		all.Summaries, all.Total = append(all.Summaries, some.Summaries...), all.Total+some.Total
	}
	return all
}

// addUnrecorded lists the containers of which only logs are left, unless the table is cut short as it is.
func (pc *pageContext) addUnrecorded(t *table, id domain.AppID) {
	app := pc.view(id)
	if app == nil || t.note != "" {
		return
	}
	known := map[string]bool{}
	for _, row := range t.rows {
		known[row[0].text] = true
	}
	all, _ := pc.server.sources.Logs.ListLogs(pc.request.Context(), ports.LogScope{App: id, Tenant: app.Tenant}) // it may have none
	for _, logs := range all {
		if c := logs.Container; !known[c.String()] {
			t.add(word(c.String()), word(app.Tenant.User), badge(domain.ContainerRetired.String()), blank, blank, blank, prose(""), logsLink(c, app.Tenant.User))
		}
	}
}
