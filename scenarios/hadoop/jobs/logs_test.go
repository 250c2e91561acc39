package jobs

import (
	"context"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"testing"

	"bobbin/scenarios/internal/lab"
)

// wantRefused runs "yarn logs" as Bob.
func (c *cluster) wantRefused(t *testing.T, args ...string) {
	t.Helper()
	bob := c.launch(t, "bob", "logs", args...)
	if <-bob.ended; bob.err == nil || strings.Contains(bob.read(bob.stdout), "LogContents") {
		t.Errorf("Bob gets %v and:\n%.500q", bob.err, bob.read(bob.stdout))
	}
}

// wantContainers counts MapReduce's containers in the output of "yarn logs", by a file that is never empty.
// Hadoop 3.1 prints no heading for one that is.
func wantContainers(t *testing.T, printed string, want int) {
	t.Helper()
	if count := strings.Count(printed, "\nLogType:syslog\n"); count != want {
		t.Errorf("%d containers have their output saved, want %d", count, want)
	}
}

func (c *cluster) webAddress(n *node) string {
	const key = "yarn.nodemanager.webapp.https.address"
	if n.daemon == lab.SecondBobbin {
		return c.SecondNodeSetting(key)
	}
	return c.Setting(key)
}

func (c *cluster) servesRunningLogs(t *testing.T, h *heldCount) {
	printed := c.launch(t, "alice", "logs", "-applicationId", h.app()).wait()
	wantPhrases(t, printed, "Container: "+h.container, "LogAggregationType: LOCAL", "Created MRAppMaster for application", "LogLength:700001\n")
	url := "https://" + c.webAddress(h.node) + "/ws/v1/node/containers/" + h.container + "/logs/held"
	for user, want := range map[string]int{"alice": http.StatusOK, "bob": http.StatusForbidden, "": http.StatusUnauthorized} {
		if status, body := c.page(t, user, url); status != want {
			t.Errorf("%q gets the status %d, want %d:\n%.300s", user, status, want, body)
		}
	}
	c.wantRefused(t, "-applicationId", h.app(), "-appOwner", "alice")
}

func (c *cluster) savedLogs(t *testing.T, h *heldCount) {
	printed := c.launch(t, "alice", "logs", "-applicationId", h.app()).wait()
	h.gate.wantLog(t, printed)
	wantContainers(t, printed, 1+wordMaps+1)
	if mastersHaveKeys {
		c.wantNoStorePasswords(t, h, printed)
	}
	c.wantRefused(t, "-applicationId", h.app(), "-appOwner", "alice")

	files, err := c.Superuser()
	must(t, err)
	defer files.Close()
	must(t, files.Walk("/tmp/logs", func(name string, info fs.FileInfo, err error) error {
		must(t, err)
		want := map[bool]string{true: "alice drwxrwx---", false: "alice -rw-r-----"}[info.IsDir()]
		if name == "/tmp/logs" {
			want = "yarn dtrwxrwxrwx"
		} else if !strings.HasPrefix(name, "/tmp/logs/alice") {
			return nil
		}
		owner := info.(interface{ Owner() string }).Owner()
		if got := fmt.Sprint(owner, " ", info.Mode()); got != want || path.Ext(name) == ".tmp" {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
		return nil
	}))
}

func (c *cluster) shell(t *testing.T, command string, args ...string) *client {
	t.Helper()
	return c.launch(t, "alice", "dshell", append(args, "-master_memory", "512", "-container_memory", "64", "-shell_command", command)...)
}

// awaitRolled returns once a node lists the gate's log as aggregated, and no longer as local.
func (c *cluster) awaitRolled(t *testing.T, web, container, query string) {
	t.Helper()
	c.await(t, "the rolled file to leave the node", func() bool {
		_, listing := c.page(t, "alice", web+"/ws/v1/node/containers/"+container+"/logs"+query)
		local, aggregated, _ := strings.Cut(listing, `"LOCAL"`)
		return strings.Contains(local, "held") && !strings.Contains(local, ".bin") && strings.Contains(aggregated, ".bin")
	})
}

func (c *cluster) rollsLogs(t *testing.T) {
	g := c.newGate(t)
	job := c.shell(t, g.command(), "-rolling_log_pattern", `\.bin$`)
	container, on := c.awaitHeld(t, job)
	c.awaitRolled(t, "https://"+c.webAddress(on), container, "")
	g.open(t)
	job.wait()
	c.awaitLogs(t, job.app())
	printed := c.launch(t, "alice", "logs", "-applicationId", job.app()).wait()
	g.wantLog(t, printed)
	wantPhrases(t, printed, "LogType:held\n")
}

func (c *cluster) outwaitsHDFS(t *testing.T) {
	g := c.newGate(t)
	job := c.shell(t, g.command())
	c.awaitHeld(t, job)
	if _, withKeys := c.storedSecrets(t); withKeys == 0 {
		t.Error("the master runs, and its key store is not stored")
	}
	must(t, c.Stop(lab.DataNode))
	g.open(t)
	c.await(t, "the failure to be reported", func() bool { return c.report(t, job.app()).LogAggregationStatus == "RUNNING_WITH_FAILURE" })
	c.awaitFreePools(t)
	if all, withKeys := c.storedSecrets(t); all == 0 || withKeys > 0 {
		t.Errorf("the leases are back, and %d of the %d credentials that wait for HDFS have a key store", withKeys, all)
	}
	must(t, c.Start(lab.DataNode))
	c.awaitLogs(t, job.app())
	g.wantLog(t, c.launch(t, "alice", "logs", "-applicationId", job.app()).wait())
}

// showLogsOnFailure makes up for the clients that say only that their job has failed.
func (c *cluster) showLogsOnFailure(t *testing.T, job *client) {
	t.Cleanup(func() {
		if t.Failed() && job.app() != "" {
			logs, _ := c.Command(context.WithoutCancel(t.Context()), "alice", "logs", "-applicationId", job.app(), "-size", "-6000").Output()
			t.Logf("%s", logs)
		}
	})
}
