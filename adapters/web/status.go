package web

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"bobbin/domain"
)

// Facts are what does not change while the node runs.
type Facts struct {
	// ID is the node's, as HOST:PORT.
	ID, Host, Version string
	// Build and BuiltOn describe the binary.
	Build, BuiltOn                string
	ChecksPhysical, ChecksVirtual bool
}

type nodeInfo struct {
	ID             string `json:"id" xml:"id"`
	Host           string `json:"nodeHostName" xml:"nodeHostName"`
	Version        string `json:"nodeManagerVersion" xml:"nodeManagerVersion"`
	Build          string `json:"nodeManagerBuildVersion" xml:"nodeManagerBuildVersion"`
	BuiltOn        string `json:"nodeManagerVersionBuiltOn" xml:"nodeManagerVersionBuiltOn"`
	Hadoop         string `json:"hadoopVersion" xml:"hadoopVersion"`
	HadoopBuild    string `json:"hadoopBuildVersion" xml:"hadoopBuildVersion"`
	HadoopBuiltOn  string `json:"hadoopVersionBuiltOn" xml:"hadoopVersionBuiltOn"`
	ResourceTypes  string `json:"resourceTypes" xml:"resourceTypes"`
	Started        int64  `json:"nmStartupTime" xml:"nmStartupTime"`
	Healthy        bool   `json:"nodeHealthy" xml:"nodeHealthy"`
	HealthReport   string `json:"healthReport" xml:"healthReport"`
	Updated        int64  `json:"lastNodeUpdateTime" xml:"lastNodeUpdateTime"`
	PhysicalMB     int64  `json:"totalPmemAllocatedContainersMB" xml:"totalPmemAllocatedContainersMB"`
	VirtualMB      int64  `json:"totalVmemAllocatedContainersMB" xml:"totalVmemAllocatedContainersMB"`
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
	appStates = map[domain.AppState]string{
		domain.AppIdle:      "RUNNING",
		domain.AppQueued:    "INITING",
		domain.AppActive:    "RUNNING",
		domain.AppFinishing: "FINISHING_CONTAINERS_WAIT",
		domain.AppCleaning:  "APPLICATION_RESOURCES_CLEANINGUP",
	}
	containerStates = map[domain.ContainerState]string{
		domain.ContainerNew:        "NEW",
		domain.ContainerWaiting:    "NEW",
		domain.ContainerLocalizing: "LOCALIZING",
		domain.ContainerLaunching:  "SCHEDULED",
		domain.ContainerRunning:    "RUNNING",
		domain.ContainerLingering:  "RUNNING",
		domain.ContainerQueued:     "SCHEDULED",
		domain.ContainerResetting:  "RELAUNCHING",
		domain.ContainerCancelling: "KILLING",
		domain.ContainerStopping:   "KILLING",
		domain.ContainerKilling:    "KILLING",
	}
)

// resourceTypes lists those that the node has some of.
func resourceTypes(capacity domain.Capacity) string {
	list := "memory-mb (unit=Mi), vcores"
	for _, other := range capacity.Others.List() {
		if list += ", " + other.Name; other.Unit != "" {
			list += " (unit=" + other.Unit + ")"
		}
	}
	return list
}

func (s *Server) nodeInfo(w http.ResponseWriter, r request) error {
	pc, f := s.newPageContext(r, domain.Subject{}), &s.sources.Facts
	capacity, health := pc.Inventory.Capacity, pc.Inventory.Health
	release, _, _ := strings.Cut(f.Version, "-")
	return pc.write(w, "nodeInfo", nodeInfo{
		ID: f.ID, Host: f.Host, Started: pc.Vitals.Started.UnixMilli(), ResourceTypes: resourceTypes(capacity),
		Version: f.Version, Build: f.Build, BuiltOn: f.BuiltOn, Hadoop: release, HadoopBuild: f.Build, HadoopBuiltOn: f.BuiltOn,
		Healthy: !health.Unhealthy, HealthReport: health.Report, Updated: cmp.Or(health.Checked, pc.Vitals.Started).UnixMilli(),
		PhysicalMB: capacity.MemoryMB, VirtualMB: int64(float64(capacity.MemoryMB) * s.options.VirtualRatio), VCores: capacity.VCores,
		ChecksPhysical: f.ChecksPhysical, ChecksVirtual: f.ChecksVirtual,
	})
}

func (s *Server) resourcePlugin(w http.ResponseWriter, r request) error {
	if r.PathValue("name") == domain.GPUResource {
		return s.gpuResource(w, r)
	}
	return unmanagedResource(w, r)
}

// unmanagedResource answers as Hadoop's node does for a device that it does not manage.
func unmanagedResource(w http.ResponseWriter, r request) error {
	return writeEntity(w, r, "nmResourceInfo", struct {
		Value int64 `json:"resourceValue" xml:"resourceValue"`
	}{})
}

func auxiliaryServices(http.ResponseWriter, request) error {
	return problem(http.StatusBadRequest, "This node has no manifest of auxiliary services; yarn.nodemanager.aux-services names them")
}

func (pc *pageContext) describeApp(app domain.AppInfo) appInfo {
	info := appInfo{ID: app.ID.String(), State: cmp.Or(appStates[app.State], "FINISHED"), User: app.Tenant.User}
	for _, container := range pc.Inventory.Containers {
		if container.ID.App() == app.ID && !container.Complete {
			info.Containers = append(info.Containers, container.ID.String())
		}
	}
	return info
}

// describeContainer treats diagnostics as logs, whose last lines they quote.
func (pc *pageContext) describeContainer(c domain.ContainerInfo) containerInfo {
	scheme := "http://"
	if pc.request.TLS != nil {
		scheme = "https://"
	}
	info := containerInfo{
		ID: c.ID.String(), State: cmp.Or(containerStates[c.State], "DONE"), ExitCode: int(domain.ExitInvalid), User: c.Tenant.User,
		MemoryMB: c.Capacity.MemoryMB, VCores: c.Capacity.VCores, Execution: "GUARANTEED",
		LogsLink: scheme + pc.request.Host + logsPath(c.ID, c.Tenant.User, ""), Node: pc.server.sources.Facts.ID,
	}
	if c.Opportunistic {
		info.Execution = "OPPORTUNISTIC"
	}
	app := pc.view(c.ID.App())
	if c.Complete {
		info.ExitCode = int(c.Outcome.Status)
	}
	if app == nil {
		return info
	}
	if c.Outcome != nil {
		info.Diagnostics = c.Outcome.Diagnostics
	}
	logs, _ := pc.server.logsOf(pc.request, *app, c.ID) // it may have none yet
	for _, file := range logs.files {
		info.LogFiles = append(info.LogFiles, file.Name)
	}
	return info
}

func (s *Server) apps(w http.ResponseWriter, r request) error {
	query := r.URL.Query()
	state, user := query.Get("state"), query.Get("user")
	if !slices.Contains([]string{"", "NEW", "FINISHED"}, state) && !slices.Contains(slices.Collect(maps.Values(appStates)), state) {
		return &problemError{status: http.StatusBadRequest, cause: strconv.Quote(state) + " is not a state of an application", class: "java.lang.IllegalArgumentException"}
	}
	if query.Has("user") && user == "" {
		return problem(http.StatusBadRequest, "user must be a name")
	}
	var list struct {
		Apps []appInfo `json:"app,omitempty" xml:"app"`
	}
	pc := s.newPageContext(r, domain.Subject{})
	for _, app := range pc.Inventory.Apps {
		if info := pc.describeApp(app); cmp.Or(state, info.State) == info.State && cmp.Or(user, info.User) == info.User && pc.lists(app.ID) {
			list.Apps = append(list.Apps, info)
		}
	}
	return pc.write(w, "apps", list)
}

func (s *Server) app(w http.ResponseWriter, r request) error {
	id, err := appIn(r)
	if err != nil {
		return err
	}
	pc := s.newPageContext(r, domain.Subject{})
	at := slices.IndexFunc(pc.Inventory.Apps, func(app domain.AppInfo) bool { return app.ID == id })
	if at < 0 {
		return cmp.Or(pc.err, problem(http.StatusNotFound, "This node does not have %s", id))
	}
	return pc.write(w, "app", pc.describeApp(pc.Inventory.Apps[at]))
}

func (s *Server) containers(w http.ResponseWriter, r request) error {
	var list struct {
		Containers []containerInfo `json:"container,omitempty" xml:"container"`
	}
	pc := s.newPageContext(r, domain.Subject{})
	for _, container := range pc.Inventory.Containers {
		if pc.lists(container.ID.App()) {
			list.Containers = append(list.Containers, pc.describeContainer(container))
		}
	}
	return pc.write(w, "containers", list)
}

func (s *Server) container(w http.ResponseWriter, r request) error {
	id, err := containerIn(r)
	if err != nil {
		return err
	}
	pc := s.newPageContext(r, domain.Subject{})
	at := slices.IndexFunc(pc.Inventory.Containers, func(container domain.ContainerInfo) bool { return container.ID == id })
	if at < 0 {
		return cmp.Or(pc.err, problem(http.StatusNotFound, "This node does not have %s", id))
	}
	return pc.write(w, "container", pc.describeContainer(pc.Inventory.Containers[at]))
}
