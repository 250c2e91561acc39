package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"bobbin/scenarios/internal/lab"
	"bobbin/scenarios/internal/probe"
)

var update = flag.Bool("update", false, "with BOBBIN_LONG, write "+hadoopsAnswers+" again")

// hadoopsAnswers is what Hadoop's NodeManager said in [node.answers]. The long run checks it against a live one.
const hadoopsAnswers = "testdata/hadoop-answers.json"

// onlyTyped are the fields of which only the type is compared, since they tell of a time, a build, the host or an error.
var onlyTyped = regexp.MustCompile(`^(lastNodeUpdateTime|nmStartupTime|(nodeManager|hadoop)(Build)?Version(BuiltOn)?|diagnostics|message|tag\.Hostname|` +
	`\w+AvgTime|\w+Utilization(Perc)?|NodeUsed\w+|ContainerUsedVMemGB|ContainersMonitorCostTime|Localized\w+Bytes)$`)

// generalize leaves what must be equal on both nodes.
func generalize(key string, value any) any {
	switch v := value.(type) {
	case map[string]any:
		for key := range v {
			v[key] = generalize(key, v[key])
		}
	case []any:
		for i := range v {
			v[i] = generalize(key, v[i])
		}
		slices.SortFunc(v, func(a, b any) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
		return v
	default:
		if onlyTyped.MatchString(key) {
			return fmt.Sprintf("any %T", value)
		}
	}
	return value
}

func (n *node) webRoot() string { return "http://" + n.Setting("yarn.nodemanager.webapp.address") }

// answers asks each status route, while the node is idle and again with one container for each way to end.
func (n *node) answers() map[string]any {
	t, answers := n.t, map[string]any{}
	names := []string{n.id(), "NODE", n.webRoot(), "ROOT"}
	raw := func(route string) string {
		var body json.RawMessage
		must(t, n.GetJSON(t.Context(), n.webRoot()+route, &body))
		return string(body)
	}
	ask := func(moment string, routes ...string) {
		for _, route := range routes {
			response, err := n.Get(t.Context(), "", n.webRoot()+route)
			must(t, err)
			var content json.RawMessage
			var value any
			if err := json.NewDecoder(response.Body).Decode(&content); err != nil {
				t.Fatalf("%s: %s: %v", route, response.Status, err)
			}
			response.Body.Close()
			general := strings.NewReplacer(names...)
			must(t, json.Unmarshal([]byte(general.Replace(strings.ReplaceAll(string(content), `\/`, "/"))), &value))
			answers[fmt.Sprint(moment, " ", general.Replace(route), " ", response.StatusCode)] = generalize("", value)
		}
	}
	const rest, bean = "/ws/v1/node", "/jmx?qry=Hadoop:service=NodeManager,name=NodeManagerMetrics"
	ask("idle", rest, rest+"/info", rest+"/apps", rest+"/containers", rest+"/resources/gpu", rest+"/auxiliaryservices",
		rest+"/apps/application_1_0001", rest+"/apps/nonsense",
		rest+"/containers/container_1_0001_01_000001", rest+"/containers/nonsense", "/jmx?qry=Hadoop:name=NodeManagerMetrics")

	app, words := n.submit("alice"), resource{Link: "words", URL: n.publish(t)["file"] + "/words", Type: "FILE", Visibility: "PUBLIC"}
	running := app.startPaused(pause, words)
	app.start(script("true", words)).wantExit(0)
	stopped := app.startPaused(pause)
	stopped.do(call{Method: "stop", Container: stopped.id}, nil)
	stopped.wantExit(-105)
	n.await("the node to let go of those that have ended", func() bool {
		running.completion()
		return strings.Count(raw(rest+"/containers"), `"executionType"`) == 1
	})
	failed := app.start(script("exit 3")) // its master does not hear of it, so it stays
	n.await("a failure", func() bool { return strings.Contains(raw(rest+"/containers/"+failed.id), "DONE") })
	n.await("Hadoop's metrics to leave its cache", func() bool { return regexp.MustCompile(`"ContainersFailed" ?: 1`).MatchString(raw(bean)) })
	names = append(names, app.id, "APP", running.id, "RUNNING", failed.id, "FAILED")
	ask("busy", rest+"/apps", rest+"/apps?user=bob", rest+"/apps?state=RUNNING&user=alice", rest+"/apps/"+app.id,
		rest+"/apps?state=asleep", rest+"/apps?user=", // which Hadoop checks only if it has an application
		rest+"/containers", rest+"/containers/"+running.id, rest+"/containers/"+failed.id,
		bean, "/jmx?get=Hadoop:service=NodeManager,name=NodeManagerMetrics::ContainersRunning", "/jmx?get=Hadoop:name=NodeManagerMet*,*::ContainersKilled")
	running.resume()
	running.wantExit(0)
	app.finish()
	return answers
}

func (c *cluster) answersLikeHadoop(t *testing.T) {
	if os.Getenv("BOBBIN_LONG") != "" {
		t.Run("Hadoop", func(t *testing.T) {
			must(t, c.Start(lab.NodeManager))
			t.Cleanup(func() {
				must(t, errors.Join(c.Stop(lab.NodeManager), c.AwaitNodes(context.WithoutCancel(t.Context()), 0)))
			})
			answers := (&node{cluster: c, t: t, plot: &probe.Plot{Dir: filepath.Join(c.Dir(), "node")}}).answers()
			if *update {
				encoded, err := json.MarshalIndent(answers, "", "  ")
				must(t, errors.Join(err, os.WriteFile(hadoopsAnswers, append(encoded, '\n'), 0o644)))
			}
			wantHadoopsAnswers(t, answers)
		})
	}
	t.Run("Bobbin", func(t *testing.T) { wantHadoopsAnswers(t, c.startNode(t, "yarn.acl.enable=false").answers()) })
}

func wantHadoopsAnswers(t *testing.T, got map[string]any) {
	t.Helper()
	var want map[string]any
	content, err := os.ReadFile(hadoopsAnswers)
	must(t, errors.Join(err, json.Unmarshal(content, &want)))
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("the answers differ from those recorded of Hadoop (-):\n%s", diff)
	}
}
