package settings

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"bobbin/domain"
)

const (
	gpuPlugin   = nm + "resource-plugins=yarn.io/gpu"
	gpuType     = "yarn.resource-types=yarn.io/gpu"
	allowedGPUs = nm + "resource-plugins.gpu.allowed-gpu-devices"
	gpuTool     = nm + "resource-plugins.gpu.path-to-discovery-executables"
)

// gpuToolWith returns the directory of one that finds GPUs with these minor numbers.
func gpuToolWith(t *testing.T, minors ...string) string {
	t.Helper()
	script, dir := "#!/bin/sh\necho '<nvidia_smi_log>", t.TempDir()
	for _, minor := range minors {
		script += "<gpu><uuid>GPU-" + minor + "</uuid><minor_number>" + minor + "</minor_number></gpu>"
	}
	if err := os.WriteFile(filepath.Join(dir, "nvidia-smi"), []byte(script+"</nvidia_smi_log>'"), 0o755); err != nil {
		t.Fatal(err)
	}
	return dir
}

// withGPUs is not root, whose node could not reach the test's tool.
func withGPUs(t *testing.T, tool string, overrides ...string) (Node, error) {
	t.Helper()
	node, _, err := read(t, asUser, append([]string{gpuPlugin, gpuType, gpuTool + "=" + tool}, overrides...)...).clustered()
	return node, err
}

func TestTheNodeOffersTheGPUsThatItFindsOrIsGiven(t *testing.T) {
	tool := gpuToolWith(t, "5", "4")
	for _, c := range []struct {
		tool, list string
		want       []domain.GPU
		notice     string
	}{
		{tool, "auto", []domain.GPU{{Minor: 5, UUID: "GPU-5"}, {Index: 1, Minor: 4, UUID: "GPU-4"}}, "without root no container is barred"},
		{tool, "1:4", []domain.GPU{{Index: 1, Minor: 4, UUID: "GPU-4"}}, ""},
		{tool, "0:0", []domain.GPU{{}}, "lists 0:0, and nvidia-smi has no GPU"},
		{t.TempDir(), "0:1, 1:0", []domain.GPU{{Minor: 1}, {Index: 1}}, ""},
	} {
		node, err := withGPUs(t, c.tool, allowedGPUs+"="+c.list, resourcePrefix+"yarn.io/gpu=9")
		if err != nil {
			t.Fatal(err)
		}
		same(t, c.list, node.Core.GPUs, &domain.GPURules{Devices: c.want, Wait: 2 * time.Minute})
		same(t, "the warden's", node.Host.GPUs.Devices, c.want)
		same(t, "the offer", node.Core.Capacity.GPUs(), len(c.want))
		wantNotice(t, node, c.notice)
	}
}

func TestANodeWithoutAGPUStopsUnlessItIsToldNotTo(t *testing.T) {
	for tool, phrase := range map[string]string{t.TempDir(): "there is no nvidia-smi in", gpuToolWith(t): "finds none"} {
		if _, err := withGPUs(t, tool); err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("got %v, want %q", err, phrase)
		}
		node, err := withGPUs(t, tool, nm+"resource-plugins.fail-fast=false")
		if err != nil || node.Host.GPUs == nil || node.Core.Capacity.GPUs() != 0 {
			t.Errorf("without fail-fast: %v, with the bar %v and the offer %v", err, node.Host.GPUs, node.Core.Capacity)
		}
		wantNotice(t, node, phrase)
	}
}

func TestMistakesAboutGPUsAreNamed(t *testing.T) {
	tool := gpuToolWith(t, "0")
	for list, phrase := range map[string]string{"0": "INDEX:MINOR", "0:255": "up to 253", "0:0,1:0": "repeats", "0:0,0:1": "repeats", ",": "list a GPU"} {
		if _, err := withGPUs(t, tool, allowedGPUs+"="+list); err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("%s: got %v, want %q", list, err, phrase)
		}
	}
	node, _ := withGPUs(t, tool, "yarn.resource-types=")
	wantNotice(t, node, "no job can ask for a GPU")
}
