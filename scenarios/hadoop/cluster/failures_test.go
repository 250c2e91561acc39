package cluster

import (
	"errors"
	"fmt"
	"html"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// bobbin runs one of the operator's commands, which must succeed.
func (n *node) bobbin(args ...string) string {
	n.t.Helper()
	output, err := exec.CommandContext(n.t.Context(), n.binary, append(args, "--state", n.path("yarn-nm-recovery/bobbin"))...).CombinedOutput()
	if err != nil {
		n.t.Errorf("bobbin %s: %v: %s", args, err, output)
	}
	return string(output)
}

// browse returns a page as Chromium has it, once its scripts have run.
func (n *node) browse(path string, options ...string) string {
	n.t.Helper()
	options = append(options, "--headless", "--no-sandbox", "--disable-gpu", "--no-proxy-server", "--disable-background-networking", "--disable-component-update",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost", "--user-data-dir="+n.t.TempDir(), "--window-size=1200,900", "--hide-scrollbars", "--dump-dom")
	page, err := exec.CommandContext(n.t.Context(), "chromium", append(options, n.webRoot()+path)...).Output()
	must(n.t, err)
	return string(page)
}

func wantMatches(t *testing.T, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(text) {
			t.Errorf("want a match for %q in:\n%.6000s", pattern, text)
		}
	}
}

func (c *cluster) tellsWhyContainersFailed(t *testing.T) {
	const nodesSecret, jobsSecret = "the-nodes-own-value", "the-jobs-own-value"
	hdfs := c.superuser(t)
	must(t, errors.Join(hdfs.MkdirAll("/tmp/logs", 0o755), hdfs.Chmod("/tmp/logs", 0o1777)))
	n := c.newNode(t)
	n.set(n.poolOf(1), withRecovery, "bobbin.pool.wait-ms=1s", "yarn.log-aggregation-enable=true", "yarn.nodemanager.admin-env=LICENCE="+nodesSecret)
	n.start()
	holder := n.submit("bob")
	holder.startPaused(pause)
	app := n.submit("alice")
	unleased := app.start(script("echo ran"))
	unleased.wantExit(-100)
	holder.finish()
	n.await("the uid to be free", func() bool { return n.hasFreed(n.plot.FirstUID) })

	files := c.publish(t)["hdfs"]
	failing := script(`echo "it has tried $DB_PASSWORD"; echo "no such table, $DB_PASSWORD" >&2; exit 3`, resource{Link: "words", URL: files + "/words", Type: "FILE", Visibility: "PRIVATE"})
	failing.Env = map[string]string{"DB_PASSWORD": jobsSecret, "COLOUR": "green"}
	exited, hog := app.start(failing), app.start(script("head -c 1G /dev/zero | tail"))
	lacking := app.start(script("echo ran", resource{Link: "data", URL: files + "/missing", Type: "FILE", Visibility: "APPLICATION"}))
	exited.wantExit(3)
	hog.wantExit(-104)
	lacking.wantExit(-1000)
	refused := n.wantRefusalsSeen(app)

	app.finish()
	n.await("the logs to be aggregated, and the node to let go", func() bool {
		status, _ := get(t, n.webRoot()+"/ws/v1/node/apps/"+app.id)
		return status == 404
	})
	survivor := n.submit("carol").startPaused(pause + "echo it has ended alone >&2; exit 4")
	n.crash()
	survivor.resume()
	n.start()
	survivor.wantExit(4)
	wantPhrases(t, n.bobbin("explain", survivor.id), "exit code 4", "ERROR OUTPUT", "it has ended alone", "echo paused; until")

	causes := []string{
		exited.id + ".*failed.*exit code 3.*no such table, <masked>", hog.id + ".*killed.*of 64 MB physical memory used",
		lacking.id + ".*failed.*/missing.*does not exist", unleased.id + ".*killed.*No pool user came free", refused.id + ".*refused.*3 times.*wrong signature",
	}
	explained, page := n.bobbin("explain", app.id), n.browse("/node/application/"+app.id+"?user.name=alice")
	wantMatches(t, explained, causes...)
	wantMatches(t, html.UnescapeString(strings.ReplaceAll(page, "<tr>", "\n")), append(causes, "data-scripted")...)
	if _, others := get(t, n.webRoot()+"/node/application/"+app.id+"?user.name=bob"); strings.Contains(others, "no such table") || strings.Contains(others, "/missing") {
		t.Errorf("bob is shown:\n%s", others)
	}

	_, onPage := get(t, n.webRoot()+"/node/container/"+exited.id+"?user.name=alice")
	details := []string{n.bobbin("explain", exited.id), html.UnescapeString(onPage)}
	for _, told := range details {
		wantPhrases(t, told, "no such table, <masked>", "it has tried", "DB_PASSWORD=<masked>", "COLOUR=green", files+"/words", "launched")
	}
	wantMatches(t, n.bobbin("explain", hog.id), `At its peak: +.*6\d MiB`)
	wantPhrases(t, n.bobbin("logs", exited.id, "stdout"), "it has tried "+jobsSecret)
	debugging := n.asAlice("logs", "-applicationId", app.id, "-containerId", exited.id, "-log_files", "launch_container.sh", "directory.info")
	wantPhrases(t, debugging, "LogAggregationType: AGGREGATED", `export COLOUR="green"`, "export LICENCE=", "it has tried", "words -> /", "broken symlinks")
	for _, told := range append(details, explained, page, debugging) {
		if strings.Contains(told, nodesSecret) || strings.Contains(told, jobsSecret) {
			t.Errorf("a secret is in:\n%s", told)
		}
	}
}

// wantRefusalsSeen has a container's start refused thrice.
func (n *node) wantRefusalsSeen(app *application) container {
	n.t.Helper()
	refused := app.allocate()
	for range 3 {
		wantPhrases(n.t, refused.refusal(call{Method: "start", Launch: new(script("echo ran")), WrongToken: "container"}), "wrong signature")
	}
	wantMatches(n.t, n.log(), fmt.Sprintf(`refused.* application=%s user=alice reason=token cause=.*wrong signature`, app.id))
	wantMatches(n.t, n.bobbin("status"), "3 refused", "3 starts have been refused in the last 10 minutes.*alice.*wrong signature")
	_, metrics := get(n.t, n.webRoot()+"/metrics")
	wantPhrases(n.t, metrics, `bobbin_starts_refused_total{reason="token"} 3`+"\n")
	return refused
}
