package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"bobbin/adapters/control"
	"bobbin/domain"
)

func promtool(t *testing.T, input string, args ...string) {
	t.Helper()
	cache, err := os.UserCacheDir()
	must(t, err)
	program := filepath.Join(cache, "hadoop-lab", "prometheus", "usr", "bin", "promtool")
	if _, err := os.Stat(program); err != nil {
		t.Skip("Prometheus is not unpacked; run .ci/task setup")
	}
	command := exec.CommandContext(t.Context(), program, args...)
	command.Stdin = strings.NewReader(input)
	if output, err := command.CombinedOutput(); err != nil {
		t.Errorf("promtool %s: %v\n%s", args, err, output)
	}
}

func TestPrometheusAcceptsTheMetricsAndTheAlerts(t *testing.T) {
	r := startBusy(t, hostile)
	r.change(func(report *control.Report) {
		report.Inventory.Disks[0].Dir = "/a \"b\"\\\n\xff"
		report.Vitals.Contact = now.Add(-90 * time.Second)
		report.Vitals.Draining, report.Vitals.Refusals.ByReason = true, map[domain.RefusalReason]int64{domain.RefusedToken: 186}
		report.Vitals.Starts = control.Timing{Count: 3, Total: 1500 * time.Millisecond, Within: [8]int64{1, 1, 2, 2, 3, 3, 3, 3}}
	})
	got := r.get("/metrics").want(200,
		"\nbobbin_healthy 0\n", "\nbobbin_heartbeat_age_seconds 90\n", "\nbobbin_pool_size 13\n", "\nbobbin_cores_allocated 980\n",
		"\nbobbin_pool_timeouts_total 2\n", "\nbobbin_cache_hits_total 900\n", "\nbobbin_draining 1\n",
		`bobbin_starts_refused_total{reason="token"} 186`+"\n", `bobbin_starts_refused_total{reason="not-ready"} 0`+"\n",
		`bobbin_pool_uids{state="free"} 2`+"\n", `bobbin_pool_uids{state="quarantined"} 1`+"\n", `bobbin_pool_uids{state="scrubbing"} 0`+"\n",
		`bobbin_containers{state="running"} 970`+"\n", `bobbin_containers_ended_total{ending="killed"} 140`+"\n",
		`bobbin_disk_state{dir="/data/2",state="tight"} 1`, `bobbin_disk_free_bytes{dir="/a \"b\"\\\n?"} 3298534883328`,
		`bobbin_container_start_seconds_bucket{le="0.25"} 2`, "bobbin_container_start_seconds_sum 1.5\n", "\nprocess_resident_memory_bytes ")
	promtool(t, got.body, "check", "metrics")
	promtool(t, "", "check", "rules", "../../docs/alerts.yml")
	promtool(t, "", "test", "rules", "testdata/alerts-test.yml")

	for _, file := range []string{"alerts.yml", "dashboard.json", "guides/monitoring.md"} {
		text, err := os.ReadFile("../../docs/" + file)
		must(t, err)
		for _, name := range regexp.MustCompile(`bobbin_\w+`).FindAllString(string(text), -1) {
			got.want(200, "# TYPE "+strings.TrimSuffix(name, "_bucket")+" ")
		}
	}
}

func TestPrometheusAcceptsTheDashboardsQueries(t *testing.T) {
	text, err := os.ReadFile("../../docs/dashboard.json")
	must(t, err)
	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	must(t, json.Unmarshal(text, &dashboard))
	rules := "groups:\n- name: dashboard\n  rules:\n"
	for i, panel := range dashboard.Panels {
		for j, target := range panel.Targets {
			rules += fmt.Sprintf("  - {record: query_%d_%d, expr: %q}\n", i, j, strings.ReplaceAll(target.Expr, "$__rate_interval", "1m"))
		}
	}
	if !strings.Contains(rules, "bobbin_starts_refused_total") {
		t.Errorf("the dashboard has only these:\n%s", rules)
	}
	promtool(t, rules, "check", "rules", "/dev/stdin")
}

func TestHealthIsBadOnlyWhileTheNodeTakesNoWork(t *testing.T) {
	r := startBusy(t, "jo")
	r.get("/health").want(200, `"healthy": true`, "The uid 1900000010 is quarantined")
	r.get("/ws/v1/node/info").want(200, `"nodeHealthy":true`)
	r.change(func(report *control.Report) {
		report.Inventory.Health = domain.Health{Unhealthy: true, Report: "ERROR the fan", Checked: now}
	})
	r.get("/health").want(503, `"healthy": false`, "ERROR the fan")
	r.get("/node").want(200, ">unhealthy<", "ERROR the fan")
	r.get("/ws/v1/node/info").want(200, `"nodeHealthy":false,"healthReport":"ERROR the fan","lastNodeUpdateTime":1772600767000`)
	response, err := http.Head(r.url + "/health")
	must(t, err)
	if response.Body.Close(); response.StatusCode != http.StatusServiceUnavailable {
		t.Errorf("HEAD gets %s", response.Status)
	}
	r.fail(&domain.RefusalError{Reason: domain.RefusedNotReady, Message: "The node has stopped"})
	r.get("/health").want(503, "has stopped")
}

func TestOnlyListedMonitoringRoutesAreOpenWithoutATicket(t *testing.T) {
	r := startBusy(t, "secret", restricted, func(o *Options, s *Sources) {
		o.Authentication.Exempt, o.Authentication.NeedProof = []string{"/health", "/metrics", "/node"}, true
		s.Negotiator = func(context.Context, string) (Proof, error) { return Proof{}, errors.New("no ticket is good") }
	})
	for _, route := range []string{"/health", "/metrics"} {
		r.get(route).want(200).lacks("secret", "alice", "1700000000000")
	}
	for _, route := range []string{"/jmx", "/node", "/metrics/../node", "/health/x"} {
		r.get(route).want(401)
	}
	for _, route := range everyPage {
		r.get(route).want(401)
	}
}

func TestMetricsCanBeKeptForAdmins(t *testing.T) {
	r := start(t, restricted, func(o *Options, _ *Sources) { o.Access.GuardMetrics = true })
	for _, route := range []string{"/jmx", "/metrics"} {
		r.get(route+"?user.name=alice").want(403, "yarn.admin.acl")
		r.get(route + "?user.name=frank").want(200)
	}
}

func TestJMXIsQueriedByPattern(t *testing.T) {
	r := startBusy(t, "jo")
	r.change(func(report *control.Report) {
		c := report.Inventory.Containers
		c[0].Opportunistic, c[1].Opportunistic, c[1].State, c[2].State = true, true, domain.ContainerQueued, domain.ContainerResetting
	})
	r.get("/jmx").want(200, `"ContainersRunning": 968,`, `"ContainersOpportunisticQueued": 1,`, `"ContainersReIniting": 1,`, `"AllocatedOpportunisticGB": 2,`,
		`"AllocatedGB": 1958,`, `"AvailableGB": 90,`, `"BadLocalDirs": 1,`, `"BadLogDirs": 1,`, `"GoodLocalDirsDiskUtilizationPerc": 25,`, `"NodeUsedMemGB": 2,`)
	for pattern, matches := range map[string]bool{
		"Hadoop:*": true, "*:name=NodeManagerMetrics,service=NodeManager": true, "Hadoop:service=Node*,name=*": true,
		"Hadoop:name=NodeManagerMetrics": false, "java.lang:*": false, "Hadoop:name=JvmMetrics,*": false, "Hadoop:type=*,*": false,
	} {
		if got := r.get("/jmx?qry=" + pattern).want(200); strings.Contains(got.body, beanName) != matches {
			t.Errorf("%s gives %.100s", pattern, got.body)
		}
	}
	r.get("/jmx?qry=nonsense").want(400, "not the name of a bean")
	r.get("/jmx?get="+beanName).want(400, "NAME::ATTRIBUTE")
	r.get("/jmx?get="+beanName+"::Nothing").want(404, "no attribute")
}
