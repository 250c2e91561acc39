package cluster

import (
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"
)

func get(t *testing.T, url string) (status int, body string) {
	t.Helper()
	response, err := http.Get(url)
	must(t, err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	must(t, err)
	return response.StatusCode, string(content)
}

func (c *cluster) servesLogs(t *testing.T) {
	n := c.startNode(t, append(withShuffle, "yarn.nodemanager.webapp.address=localhost:0", "yarn.admin.acl=carol")...)
	app := n.submit("alice")
	running := app.startPaused(`ln -s /etc/passwd <LOG_DIR>/planted; echo $NM_HTTP_PORT $NM_AUX_SERVICE_mapreduce_shuffle >&2; echo '<b>'; ` + pause)

	printed := n.asAlice("logs", "-applicationId", app.id)
	title := fmt.Sprintf("Container: %s on %s", running.id, n.id())
	wantPhrases(t, printed,
		title+"\nLogAggregationType: LOCAL\n"+strings.Repeat("=", len(title))+"\nLogType:stdout\nLogLastModifiedTime:",
		"LogLength:11\nLogContents:\n<b>\npaused\nEnd of LogType:stdout.This log file belongs to a running container ("+
			running.id+") and so may not be complete.\n"+strings.Repeat("*", 71)+"\n\n")
	port := regexp.MustCompile(`(?m)^(\d+) AA[A-D].{3}==$`).FindStringSubmatch(printed)
	if port == nil || strings.Contains(printed, "LogType:planted") {
		t.Fatalf("want the container's ports, and nothing of its link, in:\n%s", printed)
	}
	wantPhrases(t, n.asAlice("logs", "-containerId", running.id, "-log_files_pattern", "std.*t", "-size", "-4"), "LogContents:\nsed\nEnd")

	page := "http://localhost:" + port[1] + "/node/containerlogs/" + running.id + "/alice"
	attempt := strings.Replace(app.id, "application", "appattempt", 1) + "_000001"
	wantPhrases(t, strings.ReplaceAll(n.fetch("/ws/v1/cluster/apps/"+app.id+"/appattempts/"+attempt+"/containers"), `\/`, "/"), page)
	for path, want := range map[string]int{"?user.name=alice": 200, "/stdout?user.name=carol": 200, "/stdout?user.name=bob": 403, "/planted?user.name=alice": 404} {
		if status, body := get(t, page+path); status != want {
			t.Errorf("%s: %d, want %d:\n%s", path, status, want, body)
		}
	}

	n.wantOnlyAlicesContainersToRead(running.id)

	app.finish()
	n.awaitReturnOf(n.plot.FirstUID)
	_, retained := get(t, page+"/stdout?user.name=alice")
	wantPhrases(t, retained, "&lt;b&gt;\npaused\n")
}

func (c *cluster) keepsLogsApartInOneAccount(t *testing.T) {
	n := c.startNode(t, withoutPool)
	app := n.submit("alice")
	n.wantOnlyAlicesContainersToRead(app.startPaused(pause).id)
	app.finish()
}

func (n *node) wantOnlyAlicesContainersToRead(container string) {
	for user, want := range map[string]string{"alice": "200", "bob": "403"} {
		asker := n.submit(user)
		asking := asker.start(script(`exec 3<>/dev/tcp/localhost/$NM_HTTP_PORT; printf 'GET /ws/v1/node/containerlogs/` + container +
			`/stdout?user.name=alice HTTP/1.0\r\n\r\n' >&3; head -n 1 <&3`))
		asking.wantExit(0)
		wantPhrases(n.t, asking.output(), " "+want+" ")
		asker.finish()
	}
}
