package java

import (
	"time"

	"bobbin/domain"
)

// use is one measurement of a container. Percent is of one core, since the measurement before.
type use struct {
	Container string `json:"container"`
	Time      int64  `json:"time"`
	Bytes     int64  `json:"bytes"`
	Percent   *int64 `json:"percent,omitempty"`
}

// meter keeps the latest round of measurements.
type meter struct {
	at     time.Time
	spent  map[domain.ContainerID]time.Duration
	unsent []use
}

func (m *meter) take(now time.Time, round []domain.Measurement) {
	spent, elapsed := map[domain.ContainerID]time.Duration{}, now.Sub(m.at)
	m.unsent = nil
	for _, one := range round {
		u := use{Container: one.Container.String(), Time: now.UnixMilli(), Bytes: one.Memory.Bytes}
		if before, known := m.spent[one.Container]; known && elapsed > 0 {
			u.Percent = new(int64(max(one.CPU-before, 0) * 100 / elapsed))
		}
		m.unsent, spent[one.Container] = append(m.unsent, u), one.CPU
	}
	m.at, m.spent = now, spent
}

func (m *meter) drain() (uses []use) {
	uses, m.unsent = m.unsent, nil
	return uses
}
