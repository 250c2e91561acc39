package web

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"testing"

	"bobbin/adapters/control"
	"bobbin/adapters/gpu"
	"bobbin/domain"
)

const gpuRoute = "/ws/v1/node/resources/yarn.io%2Fgpu"

type fixedGauges struct{ err error }

func (g fixedGauges) Read(context.Context) (gpu.Report, error) {
	if g.err != nil {
		return gpu.Report{}, g.err
	}
	return gpu.Report{Driver: "550.1", Devices: []gpu.Reading{
		{GPU: domain.GPU{Minor: 3, UUID: "GPU-a", Model: "Large"}, Busy: 12, UsedMiB: 10, FreeMiB: 90, Temperature: 30, SlowsAt: -1, StopsAt: 90},
		{GPU: domain.GPU{Index: 1, Minor: 2}, Busy: 50, UsedMiB: -1, FreeMiB: -1, Temperature: -1},
	}}, nil
}

// startWithGPUs has two, of which alice's container holds the first.
func startWithGPUs(t *testing.T, gauges fixedGauges, adjust ...func(*Options, *Sources)) *rig {
	t.Helper()
	r := start(t, append(adjust, func(_ *Options, s *Sources) { s.GPUs = gauges })...)
	r.change(func(report *control.Report) {
		report.Inventory.Containers[0].GPUs = []domain.GPUMinor{3}
		report.Inventory.GPUs = &domain.GPUInventory{Devices: []domain.GPUInfo{
			{GPU: domain.GPU{Minor: 3, Model: hostile}, Holder: idOf(running)}, {GPU: domain.GPU{Index: 1, Minor: 2}},
		}}
	})
	return r
}

func compact(got reply) reply {
	got.body = regexp.MustCompile(`\n *`).ReplaceAllString(strings.ReplaceAll(got.body, `": `, `":`), "")
	return got
}

func TestTheGPURouteHasHadoopsNames(t *testing.T) {
	r := startWithGPUs(t, fixedGauges{})
	compact(r.get(gpuRoute)).want(200, `{"resourceValue":0,"gpuDeviceInformation":{"driver_version":"550.1","gpu":[{"product_name":"Large"`,
		`"fb_memory_usage":{"used":"10 MiB","free":"90 MiB"},"utilization":{"gpu_util":"12.0"},"temperature":{"gpu_temp":"30.0","gpu_temp_max_threshold":"90.0"}`,
		`"totalGpuDevices":[{"index":0,"minorNumber":3},{"index":1,"minorNumber":2}]`,
		`"assignedGpuDevices":[{"index":0,"minorNumber":3,"containerId":"`+running+`"}]`)
	r.get(gpuRoute, "Accept: application/xml").want(200, "<nmGpuResourceInfo><resourceValue>0</resourceValue><gpuDeviceInformation>", "<containerId>"+running)
	start(t).get(gpuRoute).want(200, `{"nmResourceInfo":{"resourceValue":0}}`)
	startWithGPUs(t, fixedGauges{errors.New("no driver")}).get(gpuRoute).want(200, "no driver", running).lacks("gpuDeviceInformation")
}

func TestAGPUsHolderIsHiddenLikeAnyContainer(t *testing.T) {
	r := startWithGPUs(t, fixedGauges{}, restricted, func(o *Options, _ *Sources) { o.Access.FilterLists = true })
	for _, route := range []string{gpuRoute, "/node"} {
		r.get(route+"?user.name=alice").want(200, running)
		r.get(route + "?user.name=mallory").want(200).lacks(running)
	}
}

func TestPagesAndMetricsShowGPUs(t *testing.T) {
	r := startWithGPUs(t, fixedGauges{})
	r.get("/node").want(200, "<b>1</b> of 2 leased", "12%", "30 °C", "10 MiB").lacks("<img")
	r.get("/node/container/"+running).want(200, "<dt>GPUs<dd><bdi>0</bdi>")
	r.get("/jmx").want(200, `"NodeGpuUtilization": 62`)
	got := r.get("/metrics").want(200, "\nbobbin_gpus_capacity 2\n", "\nbobbin_gpus_allocated 1\n", `bobbin_gpu_leased{gpu="1"} 0`, `bobbin_gpu_busy_ratio{gpu="1"} 0.5`)
	got.lacks(`bobbin_gpu_temperature_celsius{gpu="1"}`)
	promtool(t, got.body, "check", "metrics")
	start(t).get("/metrics").want(200).lacks("bobbin_gpu")
}
