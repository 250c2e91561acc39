package linux

import (
	"runtime"
	"testing"

	"github.com/spf13/afero"

	"bobbin/domain"
)

func TestMeter(t *testing.T) {
	t.Parallel()
	files := afero.NewMemMapFs()
	meter, cores := &Meter{files: files}, float64(runtime.NumCPU())
	equal(t, "busy cores without /proc", meter.Cores(), 0)

	const memory = "MemTotal: 8388608 kB\nMemFree: 1 kB\nMemAvailable: 6291456 kB\nSwapCached: 1 kB\nSwapTotal: 1048576 kB\nSwapFree: 524288 kB\n"
	must(t, afero.WriteFile(files, "/proc/meminfo", []byte(memory), 0o444))
	equal(t, "the size", meter.Size(), domain.Capacity{MemoryMB: 8192, VCores: int32(cores)})
	physical, virtual := meter.Memory()
	equal(t, "memory in use", [2]int64{physical, virtual}, [2]int64{2048, 2560})

	for _, reading := range []struct {
		ticks string
		share float64
	}{
		{"20 0 5 70 5 0 0 0 0 0", 0.25},
		{"70 0 5 120 5 0 0 0 50 0", 0.5}, // a guest's time is in the first figure already
		{"70 0 5 120 5 0 0 0 50 0", 0.5}, // no time has passed
	} {
		must(t, afero.WriteFile(files, "/proc/stat", []byte("cpu  "+reading.ticks+"\ncpu0 1 1 1 1\n"), 0o444))
		equal(t, "busy cores at "+reading.ticks, meter.Cores(), cores*reading.share)
	}
}

func TestMeterReadsThisMachine(t *testing.T) {
	t.Parallel()
	meter := NewMeter()
	if used, _ := meter.Memory(); used <= 0 || used > meter.Size().MemoryMB || meter.Cores() <= 0 {
		t.Errorf("%d of %d MB and %f cores are in use", used, meter.Size().MemoryMB, meter.Cores())
	}
}
