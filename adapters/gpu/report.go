package gpu

import (
	"encoding/xml"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"bobbin/domain"
)

// MaxMinor is the highest minor number of a GPU. The two above it are the driver's control devices.
const MaxMinor = 253

// Report is what nvidia-smi says at one moment.
type Report struct {
	Driver  string
	Devices []Reading
}

// Reading describes one GPU. A figure that it does not have is negative.
type Reading struct {
	domain.GPU
	// Busy is a percentage.
	Busy             float64
	UsedMiB, FreeMiB float64
	// These are in degrees Celsius: now, where it slows down, and where it shuts down.
	Temperature, SlowsAt, StopsAt float64
}

// Of returns the reading of the GPU with a minor number.
func (r *Report) Of(minor domain.GPUMinor) (Reading, bool) {
	at := slices.IndexFunc(r.Devices, func(reading Reading) bool { return reading.Minor == minor })
	if at < 0 {
		return Reading{}, false
	}
	return r.Devices[at], true
}

type smiLog struct {
	XMLName xml.Name `xml:"nvidia_smi_log"`
	Driver  string   `xml:"driver_version"`
	GPUs    []struct {
		Model       string `xml:"product_name"`
		UUID        string `xml:"uuid"`
		Minor       string `xml:"minor_number"`
		Busy        string `xml:"utilization>gpu_util"`
		Used        string `xml:"fb_memory_usage>used"`
		Free        string `xml:"fb_memory_usage>free"`
		Temperature string `xml:"temperature>gpu_temp"`
		SlowsAt     string `xml:"temperature>gpu_temp_slow_threshold"`
		StopsAt     string `xml:"temperature>gpu_temp_max_threshold"`
	} `xml:"gpu"`
}

// parse reads the output of "nvidia-smi -x -q". A GPU's index is its position there.
func parse(output []byte) (Report, error) {
	var log smiLog
	if err := xml.Unmarshal(output, &log); err != nil {
		return Report{}, fmt.Errorf("its output is not nvidia-smi's XML: %w", err)
	}
	report := Report{Driver: word(log.Driver)}
	for index, found := range log.GPUs {
		minor, err := parseMinor(found.Minor)
		if err != nil {
			return Report{}, fmt.Errorf("the GPU %d has no minor number from 0 to %d, but %.40q", index, MaxMinor, found.Minor)
		}
		if twin, taken := report.Of(minor); taken {
			return Report{}, fmt.Errorf("the GPUs %d and %d both have the minor number %d", twin.Index, index, minor)
		}
		report.Devices = append(report.Devices, Reading{
			GPU:  domain.GPU{Index: index, Minor: minor, UUID: word(found.UUID), Model: word(found.Model)},
			Busy: figure(found.Busy), UsedMiB: figure(found.Used), FreeMiB: figure(found.Free),
			Temperature: figure(found.Temperature), SlowsAt: figure(found.SlowsAt), StopsAt: figure(found.StopsAt),
		})
	}
	return report, nil
}

func parseMinor(text string) (domain.GPUMinor, error) {
	minor, err := strconv.ParseUint(strings.TrimSpace(text), 10, 8)
	if minor > MaxMinor {
		return 0, strconv.ErrRange
	}
	return domain.GPUMinor(minor), err
}

// word returns nothing for what nvidia-smi does not know.
func word(text string) string {
	if text = strings.TrimSpace(text); text == "N/A" {
		return ""
	}
	return fmt.Sprintf("%.100s", text)
}

// figure reads the number in front of a unit, as in "34 C".
func figure(text string) float64 {
	number, _, _ := strings.Cut(strings.TrimSpace(text), " ")
	if value, err := strconv.ParseFloat(number, 64); err == nil && value >= 0 && value < 1e12 {
		return value
	}
	return -1
}

// ParseList reads items of the form INDEX:MINOR.
func ParseList(items []string) (devices []domain.GPU, err error) {
	for _, item := range items {
		left, right, _ := strings.Cut(item, ":")
		index, badIndex := strconv.ParseUint(strings.TrimSpace(left), 10, 16)
		minor, badMinor := parseMinor(right)
		if badIndex != nil || badMinor != nil {
			return nil, fmt.Errorf("must be auto, or a list of INDEX:MINOR with minor numbers up to %d, such as 0:0,1:1, and has %.40q", MaxMinor, item)
		}
		if slices.ContainsFunc(devices, func(other domain.GPU) bool { return other.Index == int(index) || other.Minor == minor }) {
			return nil, fmt.Errorf("repeats an index or a minor number, in %q", item)
		}
		devices = append(devices, domain.GPU{Index: int(index), Minor: minor})
	}
	return devices, nil
}
