package web

import (
	"cmp"
	"net/http"
	"slices"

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
	t := table{headings: "Application,Submitter,Uid,State,Containers#,Cores#,Memory#,Log upload", empty: "No application is on this node."}
	totals := totalsBy(pc, pc.listed(), func(c *domain.ContainerInfo) domain.AppID { return c.ID.App() })
	for _, app := range pc.Inventory.Apps {
		if sum := totals[app.ID]; pc.lists(app.ID) {
			t.add(appLink(app.ID), word(app.Tenant.User), uidLink(app.Tenant.UID), badge(app.State.String()),
				count(sum.containers), sum.coresCell(), sum.memoryCell(), word(string(app.Logs.Status)))
		}
	}
	t.sort("-containers") // those that only keep their logs here can be many
	return pc.show(w, appsSection, "Applications", func(p page) {
		p.add(`<h1 class="unseen">Applications</h1>`)
		p.listing(r, "Applications", t)
	})
}

func (s *Server) appPage(w http.ResponseWriter, r request) error {
	id, err := appIn(r)
	if err != nil {
		return err
	}
	pc := s.newPageContext(r, id.Subject())
	at, reads := slices.IndexFunc(pc.Inventory.Apps, func(app domain.AppInfo) bool { return app.ID == id }), pc.reads(id)
	if !pc.lists(id) || at < 0 && (len(pc.Story) == 0 || !reads) {
		return cmp.Or(pc.err, problem(http.StatusNotFound, "This node does not have %s", id))
	}
	app, state := domain.AppInfo{}, pc.lastState()
	if at >= 0 {
		app = pc.Inventory.Apps[at]
		state = app.State.String()
	}
	var own []*domain.ContainerInfo
	for i := range pc.Inventory.Containers {
		if c := &pc.Inventory.Containers[i]; c.ID.App() == id {
			own = append(own, c)
		}
	}
	containers := pc.containerTable(own)
	containers.empty = "It has no container on this node."
	pc.addRetired(&containers, id, own)
	return pc.show(w, appsSection, id.String(), func(p page) {
		p.title(id, state, blank)
		if why := pc.WhyNoUID(id); why != "" {
			p.callout("warn", sentence(why)+".", "")
		}
		if reads && app.Logs.Message != "" {
			p.callout("calm", "Its logs:", app.Logs.Message)
		}
		sum := totalsBy(pc, own, func(*domain.ContainerInfo) bool { return true })[true]
		p.facts(fact{"Submitter", word(app.Tenant.User)}, fact{"Uid", uidLink(app.Tenant.UID)},
			fact{"Cores", sum.coresCell()}, fact{"Memory", sum.memoryCell()}, fact{"Log upload", word(string(app.Logs.Status))})
		p.listing(r, "Containers", containers)
		if reads {
			p.panel("Story", pc.storyTable())
		} else {
			p.add(`<p class="empty">%s</p>`, withheld)
		}
	})
}

// addRetired lists the containers of which only logs are left.
func (pc *pageContext) addRetired(t *table, id domain.AppID, held []*domain.ContainerInfo) {
	app := pc.view(id)
	if app == nil {
		return
	}
	known := map[domain.ContainerID]bool{}
	for _, c := range held {
		known[c.ID] = true
	}
	all, _ := pc.server.sources.Logs.ListLogs(pc.request.Context(), ports.LogScope{App: id, Tenant: app.Tenant}) // it may have none
	for _, logs := range all {
		if c := logs.Container; !known[c] {
			t.add(containerLink(c), word(app.Tenant.User), badge(domain.ContainerRetired.String()), blank, blank, blank, prose(""), logsLink(c, app.Tenant.User))
		}
	}
}
