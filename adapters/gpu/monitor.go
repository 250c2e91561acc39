package gpu

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/benbjohnson/clock"
)

const (
	// shelfLife is how long a report serves all who ask, and so how often callers can make the tool run.
	shelfLife = 5 * time.Second
	// rest is the time between attempts after too many failures.
	rest = 10 * time.Minute
	// stale is the age from which a report is not shown in the place of one that is on its way.
	stale = 2 * time.Minute
)

var errBusy = errors.New(toolName + " has not answered yet")

// Monitor runs the tool only when somebody asks, and never twice at once. It is safe for concurrent use.
type Monitor struct {
	tool  Tool
	clock clock.Clock

	mutex    sync.Mutex
	running  chan struct{} // nil unless the tool runs
	report   Report
	err      error
	answered time.Time
	failures int
}

// NewMonitor returns one that has not asked yet.
func NewMonitor(tool Tool) *Monitor { return &Monitor{tool: tool, clock: clock.New()} }

// Read returns a fresh report or, if ctx ends first or the tool hangs, the last one if that is recent.
func (m *Monitor) Read(ctx context.Context) (Report, error) {
	if running := m.refresh(); running != nil {
		select {
		case <-running:
		case <-ctx.Done():
		case <-m.clock.After(m.tool.Timeout + lingering):
		}
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.err == nil && m.clock.Since(m.answered) > stale {
		return Report{}, errBusy
	}
	return m.report, m.err
}

// refresh returns what to wait for, or nil if the last answer stands.
func (m *Monitor) refresh() <-chan struct{} {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	life := shelfLife
	if m.tool.MaxErrors >= 0 && m.failures >= max(m.tool.MaxErrors, 1) {
		life = rest
	}
	if m.running == nil && m.clock.Since(m.answered) >= life {
		m.running = make(chan struct{})
		go m.ask()
	}
	return m.running
}

func (m *Monitor) ask() {
	report, err := m.tool.run(nil)
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.report, m.err, m.answered = report, err, m.clock.Now()
	m.failures++
	if err == nil {
		m.failures = 0
	}
	close(m.running)
	m.running = nil
}
