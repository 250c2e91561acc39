//go:build pod

package pod

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"bobbin/scenarios/internal/lab"
	"bobbin/scenarios/internal/probe"
)

// offer is what the ResourceManager knows of its one node.
type offer struct {
	ID            string
	TotalResource struct{ Memory, VCores int }
	NumContainers int
}

func offerOf(t *testing.T, l *lab.Lab) offer {
	t.Helper()
	var answer struct{ Nodes struct{ Node []offer } }
	must(t, l.GetJSON(t.Context(), l.ResourceManagerURL()+"/ws/v1/cluster/nodes?states=RUNNING", &answer))
	if len(answer.Nodes.Node) != 1 {
		return offer{}
	}
	return answer.Nodes.Node[0]
}

func TestTheImageIsANodeWithTheManifestsPrivileges(t *testing.T) {
	probe.NeedRoot(t)
	settings := lab.SmallJobs()
	settings["yarn.scheduler.capacity.maximum-am-resource-percent"] = "0.5"
	l := lab.ForTest(t, lab.Options{Settings: settings}, lab.NameNode, lab.DataNode, lab.ResourceManager)
	must(t, l.MakeJobDirs("alice", "bob"))
	plot, web := probe.NewPlot(t), l.Setting("yarn.nodemanager.webapp.address")
	p := newPod(t, l, "-Dbobbin.node.name=127.0.0.1", "-Dbobbin.pool.uid-range="+plot.UIDRange(),
		"-Dyarn.nodemanager.address=127.0.0.1:"+l.SparePort(), "-Dyarn.nodemanager.webapp.address="+web)
	p.start()
	must(t, l.AwaitNodes(t.Context(), 1))
	if got := offerOf(t, l).TotalResource; got.Memory != 8192*4/5 || got.VCores != 2 {
		t.Errorf("with limits of %+v it offers %+v", p.Resources.Limits, got)
	}
	output(t, p.exec(p.Liveness.Exec.Command...))
	probe.Await(t, "it to be ready", func() bool {
		response, err := http.Get("http://" + web + p.Readiness.Get.Path)
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})
	findings := p.bobbin("doctor")
	if t.Log(findings); strings.Contains(findings, "binds to loopback") {
		t.Error("these privileges do not keep loopback private")
	}

	for _, user := range []string{"alice", "bob"} {
		if printed := output(t, l.Command(t.Context(), user, "examples", "pi", "3", "1000")); !strings.Contains(printed, "Pi is 3.14133333") {
			t.Errorf("%s's job printed:\n%s", user, printed)
		}
	}
	for i, user := range []string{"alice", "bob"} {
		if told := p.bobbin(fmt.Sprint("pool who ", plot.FirstUID+i)); !strings.Contains(told, user) {
			t.Errorf("uid %d was not %s's:\n%s", plot.FirstUID+i, user, told)
		}
	}

	t.Log("a key that a tenant leaves goes with its lease")
	addKey := fmt.Sprintf(`my ($type, $name) = qw(user left); syscall(%d, $type, $name, $name, 4, %d) > 0 or die $!`, unix.SYS_ADD_KEY, unix.KEY_SPEC_USER_KEYRING)
	spare := probe.NewPlot(t).FirstUID
	output(t, p.exec("bobbin", "run", fmt.Sprintf("-Dbobbin.pool.uid-range=%d-%[1]d", spare), "--", "perl", "-e", addKey))
	if users, err := os.ReadFile("/proc/key-users"); err != nil || bytes.Contains(users, fmt.Appendf(nil, "%d:", spare)) {
		t.Errorf("uid %d still has keys: %v\n%s", spare, err, users)
	}

	t.Log("a pod that is killed takes its containers along, and the next one cleans up")
	var printed bytes.Buffer
	job := l.Command(t.Context(), "alice", "examples", "pi", "3", "1000")
	job.Stdout, job.Stderr = &printed, &printed
	must(t, job.Start())
	probe.Await(t, "a container", func() bool { return regexp.MustCompile(`container_\S+ .*running`).MatchString(p.bobbin("status")) })
	master := regexp.MustCompile(`(container_\S+_000001) .*running`).FindStringSubmatch(p.bobbin("status"))[1]
	if inside := output(t, p.exec("sh", "-c", "bobbin exec $BOBBIN_FLAGS "+master+" -- printenv CONTAINER_ID")); inside != master+"\n" {
		t.Errorf("a command in %s has printed %q", master, inside)
	}
	p.end("KILL")
	p.start()
	if err := job.Wait(); err != nil {
		t.Fatalf("the job has not outlived the pod: %v\n%s", err, &printed)
	}

	t.Log("a pod that is deleted drains, and leaves")
	if told := output(t, p.exec(p.Lifecycle.PreStop.Exec.Command...)); !strings.Contains(told, "is drained") || offerOf(t, l).TotalResource.Memory != 0 {
		t.Errorf("the drain printed %q, and it offers %+v", told, offerOf(t, l))
	}
	probe.Await(t, "its uids to be free", func() bool { return !strings.Contains(p.bobbin("pool ls"), "alice") })
	p.end("TERM")
	must(t, l.AwaitNodes(t.Context(), 0))
}
