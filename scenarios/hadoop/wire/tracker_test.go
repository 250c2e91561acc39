package wire

import (
	"bytes"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"bobbin/domain"
	"bobbin/scenarios/internal/lab"
)

// The steps share one ResourceManager, and each builds on the last.
func TestTrackerWithAResourceManager(t *testing.T) {
	t.Parallel()
	c := startCluster(t, map[string]string{
		"yarn.resourcemanager.nodemanager.minimum.version":                 "EqualToRM",
		"yarn.resourcemanager.nodemanagers.heartbeat-interval-ms":          "300",
		"yarn.log-aggregation-enable":                                      "true",
		"yarn.resourcemanager.recovery.enabled":                            "true",
		"yarn.resourcemanager.fs.state-store.uri":                          "file://" + t.TempDir(),
		"yarn.resourcemanager.work-preserving-recovery.scheduling-wait-ms": "0",
	})
	for _, step := range []struct {
		name string
		run  func(*testing.T)
	}{
		{"too small a node is rejected", c.offerTooLittle},
		{"the node is listed", c.join},
		{"a completion reaches its application", c.failAMaster},
		{"a restarted manager recovers containers", c.restartManager},
		{"a wrong response id means resync", c.skipResponseIDs},
		{"the node leaves", c.leave},
	} {
		if !t.Run(step.name, step.run) {
			return
		}
	}
	// A ResourceManager only logs most of what it trips over.
	if log := c.Log(lab.ResourceManager); strings.Contains(log, "NullPointerException") {
		t.Errorf("the ResourceManager missed a field:\n%s", log)
	}
	must(t, c.Check())
}

func (c *cluster) offerTooLittle(t *testing.T) {
	admission, err := c.tracker.Register(t.Context(), domain.Registration{})
	if err != nil || !admission.Rejected || admission.Excluded || !strings.Contains(admission.Message, "minimum allocations") {
		t.Errorf("got %+v, %v", admission, err)
	}
}

func (c *cluster) join(t *testing.T) {
	if version := c.register(t).ManagerVersion; !strings.HasPrefix(version, "3.") {
		t.Errorf("the ResourceManager's version is %q", version)
	}
	await(t, "the node to be listed", func() bool { return c.listed(t).State == "RUNNING" })
	wantEqual(t, c.beat(t), domain.Orders{ResponseID: 1, Interval: 300 * time.Millisecond})
	listed := c.listed(t)
	wantEqual(t, listed.Version, "3.5.0-bobbin")
	wantEqual(t, listed.ResourceUtilization.NodePhysicalMemoryMB, 1234)
	c.beatUntil(t, "the nodes page to show the node", func() bool {
		return bytes.Contains(c.web(t, http.MethodGet, "/cluster/nodes", ""), []byte(c.node.identity.String()))
	})
}

func (c *cluster) failAMaster(t *testing.T) {
	start := c.launch(t)
	spec, app := start.Spec, start.ID.App()
	if !spec.Master || spec.User != "alice" || spec.Capacity.MemoryMB != 256 || spec.ManagerID != app.Cluster || !spec.Expires.After(spec.Created) {
		t.Errorf("spec = %+v", spec)
	}
	if !slices.Equal(start.Launch.Commands, []string{"true"}) || !bytes.Contains(start.Launch.Credentials, []byte("YARN_AM_RM_TOKEN")) {
		t.Errorf("commands = %q, with %d bytes of credentials", start.Launch.Commands, len(start.Launch.Credentials))
	}

	c.beat(t) // were a preparing container taken for finished, its status would stick
	c.containers[0].Phase, c.containers[0].Outcome = domain.PhaseComplete, domain.Outcome{Status: 7, Diagnostics: "bad \xff byte"}
	c.beatUntil(t, "the application to be finished and its master forgotten", func() bool {
		return slices.Contains(c.heard.Finish, app) && slices.Contains(c.heard.Forget, start.ID)
	})
	c.containers, c.logs = nil, []domain.LogReport{{App: app, Status: domain.LogsSucceeded}}
	if got := c.application(t, app); got.State != "FAILED" || !strings.Contains(got.Diagnostics, "exitCode: 7") || !strings.Contains(got.Diagnostics, "bad \uFFFD byte") {
		t.Errorf("application = %+v", got)
	}
}

func (c *cluster) restartManager(t *testing.T) {
	master := c.launch(t)
	app := master.ID.App()
	sibling := func(offset int64) domain.ContainerID {
		return domain.ContainerID{Attempt: master.ID.Attempt, Seq: master.ID.Seq + offset}
	}

	must(t, c.Stop(lab.ResourceManager))
	_, err := c.tracker.Heartbeat(t.Context(), domain.Report{})
	if address := c.Setting("yarn.resourcemanager.resource-tracker.address"); err == nil || !strings.Contains(err.Error(), address) {
		t.Errorf("with the ResourceManager down: %v", err)
	}
	must(t, c.Start(lab.ResourceManager))
	wantEqual(t, c.beat(t).Action, domain.ActionResync)

	c.containers = append(c.containers,
		domain.ContainerStatus{ID: sibling(1), Phase: domain.PhaseRunning, Capacity: domain.Capacity{MemoryMB: 64, VCores: 1}, Tags: []string{"web"}},
		domain.ContainerStatus{ID: sibling(2), Phase: domain.PhaseComplete})
	await(t, "the application to be recovered", func() bool { return c.application(t, app).State == "ACCEPTED" })
	ended := c.logs[0].App
	await(t, "the one that has ended to be recovered", func() bool { return c.application(t, ended).State == "FAILED" })
	wantEqual(t, c.application(t, ended).LogAggregationStatus, "NOT_START")
	if admission := c.register(t, app); admission.ManagerID <= master.Spec.ManagerID {
		t.Errorf("the new run is %d, and the old was %d", admission.ManagerID, master.Spec.ManagerID)
	}
	c.beatUntil(t, "the live containers to be counted", func() bool {
		listed := c.listed(t)
		return listed.NumContainers == 2 && listed.UsedMemoryMB == 256+64
	})
	wantEqual(t, c.heard.Kill, nil)
	await(t, "the status of the logs to be heard", func() bool { return c.application(t, ended).LogAggregationStatus == "SUCCEEDED" })

	// The stop is signed with the new run's key.
	c.web(t, http.MethodPut, "/ws/v1/cluster/apps/"+app.String()+"/state", `{"state": "KILLED"}`)
	c.beatUntil(t, "the killed application to be cleaned up", func() bool {
		return c.received("stop", app) != nil && slices.Contains(c.heard.Kill, sibling(1)) && slices.Contains(c.heard.Finish, app)
	})
	c.containers = nil
}

func (c *cluster) skipResponseIDs(t *testing.T) {
	c.responseID += 5
	wantEqual(t, c.beat(t).Action, domain.ActionResync)
	await(t, "the node to be dropped", func() bool { return c.listed(t).State == "REBOOTED" })
	c.register(t)
	c.beatUntil(t, "the node to be back", func() bool { return c.listed(t).State == "RUNNING" })
}

func (c *cluster) leave(t *testing.T) {
	must(t, c.tracker.Unregister(t.Context()))
	await(t, "the node to be shut down", func() bool { return c.listed(t).State == "SHUTDOWN" })
}

func TestTokensAreAcceptedAfterTheKeysRoll(t *testing.T) {
	t.Parallel()
	// A key becomes active after 1.5 times the nodes' expiry, which must be under half the rolling interval.
	c := startCluster(t, map[string]string{
		"yarn.nm.liveness-monitor.expiry-interval-ms":                            "3000",
		"yarn.resourcemanager.container-tokens.master-key-rolling-interval-secs": "10",
		"yarn.resourcemanager.nm-tokens.master-key-rolling-interval-secs":        "10",
	})
	activations := func() (fewest, most int) {
		log := c.Log(lab.ResourceManager)
		container := strings.Count(log, "[RMContainerTokenSecretManager] Activating")
		node := strings.Count(log, "[NMTokenSecretManagerInRM] Activating")
		return min(container, node), max(container, node)
	}
	// A busy machine may let the node expire. Registering again brings fresh keys, so the round starts over.
	beatUnlessExpired := func(what string, done func() bool) bool {
		await(t, what, func() bool { return c.beat(t).Action != "" || done() })
		return c.heard.Action == ""
	}
	await(t, "a start under keys that came by heartbeat", func() bool {
		c.register(t)
		_, before := activations()
		rolled := beatUnlessExpired("both keys to roll", func() bool {
			now, _ := activations()
			return now > before
		})
		if !rolled {
			return false
		}
		app := c.submit(t)
		return beatUnlessExpired("the master's start", func() bool { return c.received("start", app) != nil })
	})
}
