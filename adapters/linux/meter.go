package linux

import (
	"runtime"
	"strconv"
	"strings"
	"sync"

	"github.com/spf13/afero"

	"bobbin/domain"
)

// Meter reads the whole machine's size and use from /proc.
type Meter struct {
	files afero.Fs

	mutex       sync.Mutex
	busy, total int64 // processor ticks at the last reading
	cores       float64
}

// NewMeter returns a meter for this machine.
func NewMeter() *Meter { return &Meter{files: afero.NewOsFs()} }

// figures is a file of /proc with a label on each line.
type figures string

func (m *Meter) read(file string) figures {
	content, _ := afero.ReadFile(m.files, file) // without it the figures are zero, which stops nothing
	return figures(content)
}

// numbers returns those on the line that starts with a label, padded with zeros.
func (f figures) numbers(label string) (values [8]int64) {
	for line := range strings.Lines(string(f)) {
		if rest, ok := strings.CutPrefix(line, label); ok {
			for i, field := range strings.Fields(rest) {
				if i < len(values) {
					values[i], _ = strconv.ParseInt(field, 10, 64)
				}
			}
			break
		}
	}
	return values
}

func (f figures) megabytes(label string) int64 { return f.numbers(label + ":")[0] >> 10 }

// Size returns the machine's memory and processors.
func (m *Meter) Size() domain.Capacity {
	return domain.Capacity{MemoryMB: m.read("/proc/meminfo").megabytes("MemTotal"), VCores: int32(runtime.NumCPU())}
}

// Memory returns the megabytes in use, without and with swap.
func (m *Meter) Memory() (physical, virtual int64) {
	memory := m.read("/proc/meminfo")
	physical = memory.megabytes("MemTotal") - memory.megabytes("MemAvailable")
	return physical, physical + memory.megabytes("SwapTotal") - memory.megabytes("SwapFree")
}

// Cores returns how many processors have been busy, on average, since the last reading.
func (m *Meter) Cores() float64 {
	const idle, ioWait = 3, 4
	ticks := m.read("/proc/stat").numbers("cpu ")
	var total int64
	for _, spent := range ticks {
		total += spent
	}
	busy := total - ticks[idle] - ticks[ioWait]
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if total > m.total {
		m.cores = float64(runtime.NumCPU()) * float64(max(busy-m.busy, 0)) / float64(total-m.total)
		m.busy, m.total = busy, total
	}
	return m.cores
}
