package web

import (
	"cmp"
	"errors"
	"maps"
	"net/http"
	"slices"
	"time"

	"bobbin/domain"
)

// Facts are what does not change while the node runs.
type Facts struct {
	// ID is the node's, as HOST:PORT.
	ID, Host, Version string
	Capacity          domain.Capacity
	ChecksPhysical    bool
	// VirtualRatio, unless zero, is how much virtual memory a container may have for each byte that it was granted.
	VirtualRatio float64
}

type nodeInfo struct {
	ID             string `json:"id" xml:"id"`
	Host           string `json:"nodeHostName" xml:"nodeHostName"`
	Version        string `json:"nodeManagerVersion" xml:"nodeManagerVersion"`
	Started        int64  `json:"nmStartupTime" xml:"nmStartupTime"`
	Healthy        bool   `json:"nodeHealthy" xml:"nodeHealthy"`
	HealthReport   string `json:"healthReport" xml:"healthReport"`
	Updated        int64  `json:"lastNodeUpdateTime" xml:"lastNodeUpdateTime"`
	PhysicalMB     int64  `json:"totalPmemAllocatedContainersMB" xml:"totalPmemAllocatedContainersMB"`
	VirtualMB      int64  `json:"totalVmemAllocatedContainersMB,omitempty" xml:"totalVmemAllocatedContainersMB,omitempty"`
	VCores         int32  `json:"totalVCoresAllocatedContainers" xml:"totalVCoresAllocatedContainers"`
	ChecksPhysical bool   `json:"pmemCheckEnabled" xml:"pmemCheckEnabled"`
	ChecksVirtual  bool   `json:"vmemCheckEnabled" xml:"vmemCheckEnabled"`
}

type appInfo struct {
	ID         string   `json:"id" xml:"id"`
	State      string   `json:"state" xml:"state"`
	User       string   `json:"user" xml:"user"`
	Containers []string `json:"containerids,omitempty" xml:"containerids"`
}

type containerInfo struct {
	ID          string   `json:"id" xml:"id"`
	State       string   `json:"state" xml:"state"`
	ExitCode    int      `json:"exitCode" xml:"exitCode"`
	Diagnostics string   `json:"diagnostics" xml:"diagnostics"`
	User        string   `json:"user" xml:"user"`
	MemoryMB    int64    `json:"totalMemoryNeededMB" xml:"totalMemoryNeededMB"`
	VCores      int32    `json:"totalVCoresNeeded" xml:"totalVCoresNeeded"`
	Execution   string   `json:"executionType" xml:"executionType"`
	LogsLink    string   `json:"containerLogsLink" xml:"containerLogsLink"`
	Node        string   `json:"nodeId" xml:"nodeId"`
	LogFiles    []string `json:"containerLogFiles,omitempty" xml:"containerLogFiles"`
}

// Hadoop's names for the states. All others are FINISHED and DONE.
var (
	appStates = map[string]string{
		"idle": "RUNNING", "queued": "INITING", "active": "RUNNING",
		"finishing": "FINISHING_CONTAINERS_WAIT", "cleaning": "APPLICATION_RESOURCES_CLEANINGUP",
	}
	containerStates = map[string]string{
		"new": "NEW", "waiting": "NEW", "localizing": "LOCALIZING", "launching": "SCHEDULED", "running": "RUNNING",
		"cancelling": "KILLING", "stopping": "KILLING", "killing": "KILLING",
	}
)

func (s *Server) inspect(r request) (domain.Inventory, error) {
	s.inspecting.Lock()
	defer s.inspecting.Unlock()
	return s.sources.Node.Inspect(r.Context())
}

func (s *Server) nodeInfo(w http.ResponseWriter, r request) error {
	f := &s.sources.Facts
	return writeEntity(w, r, "nodeInfo", nodeInfo{
		ID: f.ID, Host: f.Host, Version: f.Version, Started: s.started.UnixMilli(),
		Healthy: true, Updated: time.Now().UnixMilli(), // as in every heartbeat
		PhysicalMB: f.Capacity.MemoryMB, VirtualMB: int64(float64(f.Capacity.MemoryMB) * f.VirtualRatio), VCores: f.Capacity.VCores,
		ChecksPhysical: f.ChecksPhysical, ChecksVirtual: f.VirtualRatio > 0,
	})
}

// glance is one request's look at the node. It asks about each application once.
type glance struct {
	domain.Inventory
	server  *Server
	request request
	// views has nil for an application whose logs the caller may not read.
	views map[domain.AppID]*domain.AppView
	err   error
}

func (s *Server) glance(r request) *glance {
	inventory, err := s.inspect(r)
	return &glance{Inventory: inventory, server: s, request: r, views: map[domain.AppID]*domain.AppView{}, err: err}
}

func (g *glance) view(id domain.AppID) *domain.AppView {
	if _, asked := g.views[id]; !asked {
		g.views[id] = nil
		app, err := g.server.viewable(g.request, id)
		if _, refused := errors.AsType[*problemError](err); err == nil {
			g.views[id] = &app
		} else if !refused {
			g.err = cmp.Or(g.err, err)
		}
	}
	return g.views[id]
}

func (g *glance) lists(id domain.AppID) bool {
	return !g.server.options.Access.FilterLists || g.view(id) != nil
}

func (g *glance) write(w http.ResponseWriter, name string, value any) error {
	if g.err != nil {
		return g.err
	}
	return writeEntity(w, g.request, name, value)
}

func (g *glance) describeApp(app domain.AppInfo) appInfo {
	info := appInfo{ID: app.ID.String(), State: cmp.Or(appStates[app.State], "FINISHED"), User: app.Tenant.User}
	for _, container := range g.Containers {
		if container.ID.App() == app.ID {
			info.Containers = append(info.Containers, container.ID.String())
		}
	}
	return info
}

// describeContainer treats diagnostics as logs, whose last lines they quote.
func (g *glance) describeContainer(c domain.ContainerInfo) containerInfo {
	scheme := "http://"
	if g.request.TLS != nil {
		scheme = "https://"
	}
	info := containerInfo{
		ID: c.ID.String(), State: cmp.Or(containerStates[c.State], "DONE"), ExitCode: int(domain.ExitInvalid), User: c.Tenant.User,
		MemoryMB: c.Capacity.MemoryMB, VCores: c.Capacity.VCores, Execution: "GUARANTEED", // the node runs no other kind
		LogsLink: scheme + g.request.Host + logsPath(c.ID, c.Tenant.User, ""), Node: g.server.sources.Facts.ID,
	}
	app := g.view(c.ID.App())
	if c.Outcome != nil && info.State == "DONE" {
		info.ExitCode = int(c.Outcome.Status)
	}
	if app == nil {
		return info
	}
	if c.Outcome != nil {
		info.Diagnostics = c.Outcome.Diagnostics
	}
	logs, _ := g.server.logsOf(g.request, *app, c.ID) // it may have none yet
	for _, file := range logs.files {
		info.LogFiles = append(info.LogFiles, file.Name)
	}
	return info
}

func (s *Server) apps(w http.ResponseWriter, r request) error {
	query := r.URL.Query()
	state, user := query.Get("state"), query.Get("user")
	if !slices.Contains([]string{"", "NEW", "FINISHED"}, state) && !slices.Contains(slices.Collect(maps.Values(appStates)), state) {
		return problem(http.StatusBadRequest, "%q is not a state of an application", state)
	}
	if query.Has("user") && user == "" {
		return problem(http.StatusBadRequest, "user must be a name")
	}
	var list struct {
		Apps []appInfo `json:"app,omitempty" xml:"app"`
	}
	g := s.glance(r)
	for _, app := range g.Apps {
		if info := g.describeApp(app); cmp.Or(state, info.State) == info.State && cmp.Or(user, info.User) == info.User && g.lists(app.ID) {
			list.Apps = append(list.Apps, info)
		}
	}
	return g.write(w, "apps", list)
}

func (s *Server) app(w http.ResponseWriter, r request) error {
	id, err := domain.ParseAppID(r.PathValue("app"))
	if err != nil {
		return problem(http.StatusBadRequest, "%v", err)
	}
	g := s.glance(r)
	at := slices.IndexFunc(g.Apps, func(app domain.AppInfo) bool { return app.ID == id })
	if at < 0 {
		return cmp.Or(g.err, problem(http.StatusNotFound, "This node does not have %s", id))
	}
	return g.write(w, "app", g.describeApp(g.Apps[at]))
}

func (s *Server) containers(w http.ResponseWriter, r request) error {
	var list struct {
		Containers []containerInfo `json:"container,omitempty" xml:"container"`
	}
	g := s.glance(r)
	for _, container := range g.Containers {
		if g.lists(container.ID.App()) {
			list.Containers = append(list.Containers, g.describeContainer(container))
		}
	}
	return g.write(w, "containers", list)
}

func (s *Server) container(w http.ResponseWriter, r request) error {
	id, err := containerIn(r)
	if err != nil {
		return err
	}
	g := s.glance(r)
	at := slices.IndexFunc(g.Containers, func(container domain.ContainerInfo) bool { return container.ID == id })
	if at < 0 {
		return cmp.Or(g.err, problem(http.StatusNotFound, "This node does not have %s", id))
	}
	return g.write(w, "container", g.describeContainer(g.Containers[at]))
}
