package cluster

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bobbin/scenarios/internal/lab"
	"bobbin/scenarios/internal/probe"
)

// declareGPUs counts from the ResourceManager's next start. Until then its scheduler ignores vcores, which other scenarios rely on.
func (c *cluster) declareGPUs(t *testing.T) {
	t.Helper()
	property := func(name, value string) string {
		return fmt.Sprintf("<property><name>%s</name><value>%s</value></property></configuration>", name, value)
	}
	scheduler := filepath.Join(c.ConfDir(), "capacity-scheduler.xml")
	content, err := os.ReadFile(scheduler)
	must(t, err)
	dominant := property("yarn.scheduler.capacity.resource-calculator", "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator")
	must(t, os.WriteFile(scheduler, []byte(strings.Replace(string(content), "</configuration>", dominant, 1)), 0o644))
	must(t, os.WriteFile(filepath.Join(c.ConfDir(), "resource-types.xml"), []byte("<configuration>"+property("yarn.resource-types", "yarn.io/gpu")), 0o644))
}

func (n *node) say(args ...string) string {
	cmd := exec.Command(n.binary, slices.Concat(args, n.args)...)
	cmd.Env = n.Env()
	output, _ := cmd.CombinedOutput() // what it says is judged
	return string(output)
}

func (c *cluster) leasesGPUs(t *testing.T) {
	gpus, n := probe.NewGPUs(t, 4), c.newNode(t)
	if !strings.Contains(n.fetch("/ws/v1/cluster/scheduler"), "yarn.io/gpu") { // this scenario has been run alone
		must(t, c.Stop(lab.ResourceManager))
		must(t, c.Start(lab.ResourceManager))
	}
	n.set(append(gpus.Settings(), withRecovery, "yarn.nodemanager.resource-plugins=yarn.io/gpu")...)
	n.start()
	wantPhrases(t, n.fetch("/cluster/nodes"), "yarn.io/gpu: 4")

	// Each tries all four, and again when it is resumed.
	start := func(app *application, count int, want string) container {
		t.Helper()
		app.gpus = count
		started := app.startPaused(gpus.Try() + pause + gpus.Try())
		started.wantOutput("GPUs: " + want + "\npaused\n")
		return started
	}
	end := func(started container) {
		t.Helper()
		first := started.output()
		started.resume()
		started.wantExit(0)
		started.wantOutput(first + strings.TrimSuffix(first, "paused\n"))
	}
	alice, bob := n.submit("alice"), n.submit("bob")
	one, two, none := start(alice, 1, "open no no no"), start(bob, 2, "no open open no"), start(alice, 0, "no no no no")
	n.wantHolders(gpus, one.id, two.id, two.id, "")

	n.crash()
	n.start()
	n.wantHolders(gpus, one.id, two.id, two.id, "")
	last := start(bob, 1, "no no no open")
	wantPhrases(t, n.say("status"), "4 of 4 leased, 0 waiting", "Stand-in")
	wantPhrases(t, n.say("explain", two.id), "Stand-in")
	end(two)
	next := start(alice, 2, "no open open no")
	n.wantHolders(gpus, one.id, next.id, next.id, last.id)
	for _, started := range []container{one, none, last, next} {
		end(started)
	}
	end(start(bob, 4, "open open open open"))
	n.await("the claims to go", func() bool { return len(gpus.Claims()) == 0 })
	if os.Getenv("BOBBIN_LONG") != "" {
		wantPhrases(t, n.say("doctor"), "4 to lease, and the kernel can bar")
	}
}

// wantHolders asks Hadoop's route for the container that has each GPU.
func (n *node) wantHolders(gpus *probe.GPUs, want ...string) {
	n.t.Helper()
	type device struct {
		Index, MinorNumber int
		ContainerID        string
	}
	var answer struct {
		TotalGpuDevices, AssignedGpuDevices []device
		GpuDeviceInformation                json.RawMessage
	}
	must(n.t, n.GetJSON(n.t.Context(), n.webRoot()+"/ws/v1/node/resources/yarn.io%2Fgpu", &answer))
	got := make([]string, len(answer.TotalGpuDevices))
	for _, d := range answer.AssignedGpuDevices {
		if d.MinorNumber == gpus.Minors[d.Index] {
			got[d.Index] = d.ContainerID
		}
	}
	if !slices.Equal(got, want) {
		n.t.Errorf("the GPUs' holders are %q, want %q", got, want)
	}
	wantPhrases(n.t, string(answer.GpuDeviceInformation), `"1.2.3"`, `"GPU-3"`)
}
