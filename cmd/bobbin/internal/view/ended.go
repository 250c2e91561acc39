package view

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"bobbin/adapters/finished"
	"bobbin/domain"
)

// endedRow is a container that has ended, or a start that was refused.
type endedRow struct {
	ID         domain.ContainerID `json:"id"`
	User       string             `json:"user"`
	Outcome    domain.Ending      `json:"outcome"`
	Ended      time.Time          `json:"ended,omitzero"`
	ExitStatus *domain.ExitStatus `json:"exit_status,omitempty"`
	Cause      string             `json:"cause,omitempty"`
	// Refusals counts those of the container's starts.
	Refusals int `json:"refusals,omitempty"`
}

func endedRowOf(s finished.Summary) endedRow {
	row := endedRow{ID: s.ID, User: s.User, Outcome: s.Ending, Ended: s.Ended, Cause: s.Why(), Refusals: s.Times}
	if s.Ending != domain.Refused {
		row.ExitStatus = &s.Status
	}
	return row
}

func (p *page) ended(rows []endedRow) {
	p.section("CONTAINER,USER,OUTCOME,STATUS,ENDED,CAUSE", each(rows, func(r endedRow) []string {
		outcome, status, ended := string(r.Outcome), "-", "-"
		if r.Refusals > 1 {
			outcome = fmt.Sprintf("%s %d times", outcome, r.Refusals)
		}
		if r.ExitStatus != nil {
			status = fmt.Sprint(int(*r.ExitStatus))
		}
		if !r.Ended.IsZero() {
			ended = stamp(r.Ended)
		}
		return []string{r.ID.String(), r.User, outcome, status, ended, r.Cause}
	}))
}

// tally tells how many have ended in each way.
func tally(ends map[domain.Ending]int) string {
	var parts []string
	for _, ending := range domain.Endings() {
		if ends[ending] > 0 {
			parts = append(parts, fmt.Sprint(ends[ending], " ", ending))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "none")
}

// peak is the most that a container has used. Zero is what was never measured.
type peak struct {
	MemoryBytes int64   `json:"memory_bytes"`
	KernelBytes int64   `json:"memory_and_cache_bytes"`
	Cores       float64 `json:"cores"`
	DiskBytes   int64   `json:"disk_bytes"`
	CPUSeconds  float64 `json:"cpu_seconds"`
}

func peakOf(p finished.Peak) *peak {
	return &peak{MemoryBytes: p.MemoryBytes, KernelBytes: p.KernelBytes, Cores: p.Cores, DiskBytes: p.DiskBytes, CPUSeconds: p.CPU.Seconds()}
}

func (p *peak) String() string {
	var parts []string
	add := func(known bool, text string) {
		if known {
			parts = append(parts, text)
		}
	}
	add(p.MemoryBytes > 0, size(p.MemoryBytes)+" of memory")
	add(p.KernelBytes > 0, size(p.KernelBytes)+" of memory and cached files")
	add(p.Cores > 0, fmt.Sprintf("%.2f cores", p.Cores))
	add(p.DiskBytes > 0, size(p.DiskBytes)+" of disk")
	return strings.Join(parts, ", ")
}
