package script

import (
	"bobbin/domain"
	"bobbin/sim/internal/fault"
	"bobbin/sim/internal/host"
)

// Update gives a container a newer token.
type Update struct {
	Container                 string
	MemoryMB                  int64
	GPUs                      int
	Opportunistic, ViaManager bool
}

// Revise changes what a running container has or does.
type Revise struct {
	Container string
	Kind      domain.RevisionKind
	Needs     []Need
	Program   host.Program
	Retry     *domain.RetryPolicy
	Tentative bool
	Docker    bool
	Image     string
}

func (l *line) memoryMB() int64 { return max(read(l, "memory", 1<<30, l.bytes)>>20, 1) }

func (l *line) retry() *domain.RetryPolicy {
	most, pause := l.number("retries", 0, 0, maxCount), read(l, "retry-pause", 0, l.time)
	window := read(l, "retry-window", 0, l.time)
	if most == 0 {
		return nil
	}
	return &domain.RetryPolicy{All: true, Most: int32(most), Pause: pause, Window: window}
}

func readUpdate(l *line) Action {
	return Update{
		MemoryMB: l.memoryMB(), GPUs: l.gpuCount(0), Opportunistic: l.flag("opportunistic", false),
		ViaManager: l.flag("via-rm", false), Container: l.container(),
	}
}

func readRevise(kind domain.RevisionKind) func(*line) Action {
	return func(l *line) Action {
		revise := Revise{Kind: kind}
		if kind == domain.Localize || kind == domain.Reinitialize {
			revise.Needs = l.needs()
		}
		if kind == domain.Reinitialize {
			revise.Program = l.program(read(l, "runs", fault.Forever, l.timeOrForever))
			revise.Retry, revise.Tentative = l.retry(), l.flag("tentative", false)
			revise.Docker, revise.Image = l.flag("docker", false), l.image()
		}
		revise.Container = l.container()
		return revise
	}
}
