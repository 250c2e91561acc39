package web

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"bobbin/adapters/gpu"
	"bobbin/domain"
)

// GPUs reads the gauges of the host's.
type GPUs interface {
	Read(ctx context.Context) (gpu.Report, error)
}

// gaugePatience is how long a page or a scrape waits for them. It then has the last reading, or none.
const gaugePatience = time.Second

func (s *Server) gauges(ctx context.Context) gpu.Report {
	if s.sources.GPUs == nil {
		return gpu.Report{}
	}
	ctx, cancel := context.WithTimeout(ctx, gaugePatience)
	defer cancel()
	report, _ := s.sources.GPUs.Read(ctx) // the REST route says why not
	return report
}

// totalBusy adds the percentages up, as Hadoop does.
func totalBusy(report gpu.Report) (total float64) {
	for _, reading := range report.Devices {
		total += max(reading.Busy, 0)
	}
	return total
}

type gpuResourceInfo struct {
	Value    int64        `json:"resourceValue" xml:"resourceValue"`
	Gauges   *gpuGauges   `json:"gpuDeviceInformation,omitempty" xml:"gpuDeviceInformation"`
	Total    []gpuListing `json:"totalGpuDevices,omitempty" xml:"totalGpuDevices"`
	Assigned []gpuListing `json:"assignedGpuDevices,omitempty" xml:"assignedGpuDevices"`
	Problem  string       `json:"discoveryError,omitempty" xml:"discoveryError,omitempty"`
}

type gpuListing struct {
	Index     int             `json:"index" xml:"index"`
	Minor     domain.GPUMinor `json:"minorNumber" xml:"minorNumber"`
	Container string          `json:"containerId,omitempty" xml:"containerId,omitempty"`
}

// gpuGauges has nvidia-smi's names, and figures as text, as Hadoop's node has.
type gpuGauges struct {
	Driver  string       `json:"driver_version" xml:"driver_version"`
	Devices []gpuReading `json:"gpu,omitempty" xml:"gpu"`
}

type gpuReading struct {
	Model  string          `json:"product_name" xml:"product_name"`
	UUID   string          `json:"uuid" xml:"uuid"`
	Minor  domain.GPUMinor `json:"minor_number" xml:"minor_number"`
	Memory struct {
		Used string `json:"used,omitempty" xml:"used,omitempty"`
		Free string `json:"free,omitempty" xml:"free,omitempty"`
	} `json:"fb_memory_usage" xml:"fb_memory_usage"`
	Utilization struct {
		Busy string `json:"gpu_util,omitempty" xml:"gpu_util,omitempty"`
	} `json:"utilization" xml:"utilization"`
	Temperature struct {
		Now     string `json:"gpu_temp,omitempty" xml:"gpu_temp,omitempty"`
		SlowsAt string `json:"gpu_temp_slow_threshold,omitempty" xml:"gpu_temp_slow_threshold,omitempty"`
		StopsAt string `json:"gpu_temp_max_threshold,omitempty" xml:"gpu_temp_max_threshold,omitempty"`
	} `json:"temperature" xml:"temperature"`
}

// ifKnown returns nothing for a figure that a GPU does not have.
func ifKnown(format string, figure float64) string {
	if figure < 0 {
		return ""
	}
	return fmt.Sprintf(format, figure)
}

func describeGauges(report gpu.Report) *gpuGauges {
	all := &gpuGauges{Driver: report.Driver}
	for _, reading := range report.Devices {
		one := gpuReading{Model: reading.Model, UUID: reading.UUID, Minor: reading.Minor}
		one.Memory.Used, one.Memory.Free = ifKnown("%.0f MiB", reading.UsedMiB), ifKnown("%.0f MiB", reading.FreeMiB)
		one.Utilization.Busy = ifKnown("%.1f", reading.Busy)
		one.Temperature.Now = ifKnown("%.1f", reading.Temperature)
		one.Temperature.SlowsAt, one.Temperature.StopsAt = ifKnown("%.1f", reading.SlowsAt), ifKnown("%.1f", reading.StopsAt)
		all.Devices = append(all.Devices, one)
	}
	return all
}

// gpuResource shows the leases even if nvidia-smi fails.
func (s *Server) gpuResource(w http.ResponseWriter, r request) error {
	var info gpuResourceInfo
	if s.sources.GPUs != nil {
		if report, err := s.sources.GPUs.Read(r.Context()); err != nil {
			info.Problem = err.Error()
		} else {
			info.Gauges = describeGauges(report)
		}
	}
	pc := s.newPageContext(r, domain.Subject{})
	if pc.err == nil && pc.Inventory.GPUs == nil {
		return unmanagedResource(w, r)
	}
	for _, device := range pc.gpuDevices() {
		listing := gpuListing{Index: device.Index, Minor: device.Minor}
		info.Total = append(info.Total, listing)
		if pc.mayKnowHolder(device) {
			listing.Container = device.Holder.String()
		}
		if device.IsLeased() {
			info.Assigned = append(info.Assigned, listing)
		}
	}
	if wantsXML(r) {
		return pc.write(w, "nmGpuResourceInfo", info)
	}
	if pc.err == nil {
		writeJSON(w, http.StatusOK, info) // Hadoop's node leaves this one's name out
	}
	return pc.err
}

func (pc *pageContext) gpuDevices() []domain.GPUInfo {
	if pc.Inventory.GPUs == nil {
		return nil
	}
	return pc.Inventory.GPUs.Devices
}

func (pc *pageContext) mayKnowHolder(device domain.GPUInfo) bool {
	return device.IsLeased() && pc.lists(device.Holder.App())
}

func (e *exposition) gpus(inventory *domain.Inventory, report gpu.Report) {
	if inventory.GPUs == nil {
		return
	}
	e.single("bobbin_gpus_capacity", "The GPUs that the node offers.", len(inventory.GPUs.Devices))
	e.single("bobbin_gpus_allocated", "The GPUs that are leased.", inventory.GPUs.Leased())
	e.single("bobbin_gpus_waiting_containers", "Containers that wait for GPUs.", len(inventory.GPUs.Waiting))
	e.single("bobbin_gpus_timeouts_total", "Containers that waited for GPUs in vain.", inventory.Ends.WithoutGPUs)
	e.family("bobbin_gpu_leased", "Whether the GPU with each index is leased.")
	for _, device := range inventory.GPUs.Devices {
		e.sample(device.IsLeased(), "gpu", strconv.Itoa(device.Index))
	}
	gauge := func(name, help string, value func(gpu.Reading) float64) {
		e.family(name, help)
		for _, device := range inventory.GPUs.Devices {
			if reading, found := report.Of(device.Minor); found && value(reading) >= 0 {
				e.sample(value(reading), "gpu", strconv.Itoa(device.Index))
			}
		}
	}
	gauge("bobbin_gpu_busy_ratio", "The share of the time that it is at work, by nvidia-smi.", func(r gpu.Reading) float64 { return r.Busy / 100 })
	gauge("bobbin_gpu_memory_used_bytes", "Its memory that is in use.", func(r gpu.Reading) float64 { return r.UsedMiB * (1 << 20) })
	gauge("bobbin_gpu_memory_free_bytes", "Its memory that is free.", func(r gpu.Reading) float64 { return r.FreeMiB * (1 << 20) })
	gauge("bobbin_gpu_temperature_celsius", "Its temperature.", func(r gpu.Reading) float64 { return r.Temperature })
}

func (pc *pageContext) gpuCard() markup {
	gpus := pc.Inventory.GPUs
	if gpus == nil {
		return ""
	}
	leased, all := gpus.Leased(), len(gpus.Devices)
	return card("GPUs", commas(leased), "of "+commas(all)+" leased", meter(float64(leased), 0, float64(all)),
		fmt.Sprintf("%s free, %s waiting", commas(all-leased), commas(len(gpus.Waiting))))
}

func (pc *pageContext) gpuTable(report gpu.Report) table {
	t := table{headings: "GPU#,Minor#,Model,State,Container,Busy#,Memory#,Temperature#"}
	for _, device := range pc.gpuDevices() {
		state, holder, busy, memory, temperature := domain.LeaseFree, blank, blank, blank, blank
		if device.IsLeased() {
			state = domain.LeaseLeased
		}
		if pc.mayKnowHolder(device) {
			holder = containerLink(device.Holder)
		}
		if reading, found := report.Of(device.Minor); found {
			busy, temperature = word(ifKnown("%.0f%%", reading.Busy)), word(ifKnown("%.0f °C", reading.Temperature))
			if used, whole := int64(reading.UsedMiB)<<20, int64(reading.UsedMiB+reading.FreeMiB)<<20; min(reading.UsedMiB, reading.FreeMiB) >= 0 {
				memory = usage(float64(used), float64(whole), size(used), size(whole))
			}
		}
		t.add(count(device.Index), count(int(device.Minor)), word(device.Model), badge(state.String()), holder, busy, memory, temperature)
	}
	return t
}

// gpusOf names a container's by their indexes.
func (pc *pageContext) gpusOf(c *domain.ContainerInfo) cell {
	var indexes []string
	for _, device := range pc.gpuDevices() {
		if slices.Contains(c.GPUs, device.Minor) {
			indexes = append(indexes, strconv.Itoa(device.Index))
		}
	}
	return word(strings.Join(indexes, ", "))
}
