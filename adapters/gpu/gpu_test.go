package gpu

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/benbjohnson/clock"
	"github.com/google/go-cmp/cmp"

	"bobbin/domain"
)

// twoGPUs has elements of the same names in other places, as the real output has.
const twoGPUs = `<?xml version="1.0" ?>
<!DOCTYPE nvidia_smi_log SYSTEM "nvsmi_device_v12.dtd">
<nvidia_smi_log>
	<driver_version>550.1</driver_version>
	<gpu id="00000000:04:00.0">
		<product_name>Large</product_name> <uuid>GPU-a</uuid> <minor_number>3</minor_number>
		<mig_devices><mig_device><fb_memory_usage><used>1 MiB</used></fb_memory_usage></mig_device></mig_devices>
		<fb_memory_usage><total>100 MiB</total><used>10 MiB</used><free>90 MiB</free></fb_memory_usage>
		<bar1_memory_usage><used>2 MiB</used><free>3 MiB</free></bar1_memory_usage>
		<utilization><gpu_util>12 %</gpu_util><memory_util>4 %</memory_util></utilization>
		<temperature><gpu_temp>30 C</gpu_temp><gpu_temp_max_threshold>90 C</gpu_temp_max_threshold><gpu_temp_slow_threshold>N/A</gpu_temp_slow_threshold></temperature>
	</gpu>
	<gpu id="00000000:05:00.0"><uuid>N/A</uuid><minor_number> 0 </minor_number></gpu>
</nvidia_smi_log>`

func toolThat(t *testing.T, script string) Tool {
	t.Helper()
	tool := Tool{Path: filepath.Join(t.TempDir(), toolName), Timeout: time.Minute, MaxErrors: 2}
	if err := os.WriteFile(tool.Path, []byte("#!/bin/sh\n"+script), 0o755); err != nil {
		t.Fatal(err)
	}
	return tool
}

func TestAnIndexIsAPositionAndUnknownFiguresAreNegative(t *testing.T) {
	got, err := toolThat(t, "cat <<END\n"+twoGPUs+"\nEND").Ask(nil)
	want := Report{Driver: "550.1", Devices: []Reading{
		{GPU: domain.GPU{Minor: 3, UUID: "GPU-a", Model: "Large"}, Busy: 12, UsedMiB: 10, FreeMiB: 90, Temperature: 30, SlowsAt: -1, StopsAt: 90},
		{GPU: domain.GPU{Index: 1}, Busy: -1, UsedMiB: -1, FreeMiB: -1, Temperature: -1, SlowsAt: -1, StopsAt: -1},
	}}
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Error(err, diff)
	}
}

func TestABadAnswerNamesItsCause(t *testing.T) {
	listing := func(minors ...string) string {
		return "echo '<nvidia_smi_log><gpu><minor_number>" + strings.Join(minors, "</minor_number></gpu><gpu><minor_number>") + "</minor_number></gpu></nvidia_smi_log>'"
	}
	for script, phrase := range map[string]string{
		"echo no driver; exit 9": `exit status 9, and said "no driver"`,
		"echo '<html/>'":         "not nvidia-smi's XML",
		"yes":                    "more than 16 MiB",
		listing("N/A"):           `no minor number from 0 to 253, but "N/A"`,
		listing("255"):           "no minor number",
		listing("1", "1"):        "both have the minor number 1",
	} {
		if _, err := toolThat(t, script).Ask(nil); err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("%s: got %v, want %q", script, err, phrase)
		}
	}
	slow := toolThat(t, "sleep infinity")
	slow.Timeout = 10 * time.Millisecond
	if _, err := slow.Ask(nil); err == nil || !strings.Contains(err.Error(), "no answer within 10ms") {
		t.Errorf("a tool that hangs: got %v", err)
	}
}

func TestTheToolIsFoundByItsPathOrItsDirectory(t *testing.T) {
	path := toolThat(t, "").Path
	for _, given := range []string{path, filepath.Dir(path)} {
		if got, err := Find(given); got != path {
			t.Errorf("%s: got %q, %v", given, got, err)
		}
	}
	if got, err := Find(t.TempDir()); err == nil {
		t.Errorf("an empty directory has %s", got)
	}
}

func TestAMonitorAsksOnlyWhenItsAnswerIsOldAndSeldomAfterFailures(t *testing.T) {
	tool, now := toolThat(t, `printf x >>$0.runs; [ ! -e $0.broken ] && echo '<nvidia_smi_log/>'`), clock.NewMock()
	m := &Monitor{tool: tool, clock: now}
	after := func(wait time.Duration, runs int, fails bool) {
		t.Helper()
		now.Add(wait)
		_, err := m.Read(t.Context())
		if counted, _ := os.ReadFile(tool.Path + ".runs"); len(counted) != runs || (err != nil) != fails {
			t.Fatalf("it has run %d times, want %d, and says %v", len(counted), runs, err)
		}
	}
	after(0, 1, false)
	after(shelfLife/2, 1, false)
	after(shelfLife, 2, false)
	if err := os.WriteFile(tool.Path+".broken", nil, 0o600); err != nil {
		t.Fatal(err)
	}
	after(shelfLife, 3, true)
	after(shelfLife, 4, true)
	after(shelfLife, 4, true)
	os.Remove(tool.Path + ".broken")
	after(rest, 5, false)
	after(shelfLife, 6, false)
}

func TestACallerDoesNotWaitForAToolThatHangs(t *testing.T) {
	tool := toolThat(t, "until [ -e $0.end ]; do sleep 0.01; done")
	m := NewMonitor(tool)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := m.Read(ctx); err == nil {
		t.Error("it has a report that nobody gave")
	}
	if err := os.WriteFile(tool.Path+".end", nil, 0o600); err != nil {
		t.Fatal(err)
	}
	_, _ = m.Read(t.Context()) // so that the tool has ended
}

func distinct(t *testing.T, devices []domain.GPU) {
	t.Helper()
	seen := map[domain.GPUMinor]bool{}
	for _, device := range devices {
		if seen[device.Minor] || device.Minor > MaxMinor {
			t.Errorf("the minor numbers cannot be leased: %v", devices)
		}
		seen[device.Minor] = true
	}
}

func FuzzReport(f *testing.F) {
	f.Add([]byte(twoGPUs))
	f.Fuzz(func(t *testing.T, output []byte) {
		report, _ := parse(output)
		var devices []domain.GPU
		for _, reading := range report.Devices {
			devices = append(devices, reading.GPU)
		}
		distinct(t, devices)
	})
}

func FuzzList(f *testing.F) {
	for _, list := range []string{"0:0,1:3", "0:1,1:1", "0:254", "0:256"} {
		f.Add(list)
	}
	f.Fuzz(func(t *testing.T, list string) {
		devices, _ := ParseList(strings.Split(list, ","))
		distinct(t, devices)
	})
}
