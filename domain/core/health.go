package core

import (
	"fmt"
	"slices"
	"strings"

	"bobbin/domain"
	"bobbin/domain/internal/lifecycle"
)

// maxReport bounds what every heartbeat repeats.
const maxReport = 4096

// health sums up the store, the disks and the probes.
type health struct {
	work
	state domain.HealthState
	// storeFault is why the store cannot be written, if it cannot.
	storeFault string
	// verdict is shared with heartbeats, so it is replaced and never changed.
	verdict *domain.Health
}

var healthLife = lifecycle.Compile("health",
	from(domain.Healthy).To(domain.Unhealthy, onSicken),
	from(domain.Unhealthy).To(domain.Healthy, onRecover),
)

func (*health) subject() domain.Subject            { return domain.HealthSubject() }
func (*health) record() domain.Record              { return nil }
func (*health) answered(_ *Core, done domain.Done) { unforeseen(done) }
func (*health) timeUp(*Core)                       {}

// act runs after each check.
func (h *health) act(c *Core) {
	findings, fit := c.judgeAllDisks()
	if h.storeFault != "" {
		findings, fit = append([]string{"cannot write the node's state: " + h.storeFault}, findings...), false
	}
	for _, p := range c.probes {
		if p.Finding != "" {
			findings, fit = append(findings, p.Finding), false
		}
	}
	report := strings.Join(append(findings, c.fillerFindings()...), "; ")
	report = strings.ToValidUTF8(report[:min(len(report), maxReport)], "?")
	h.verdict = &domain.Health{Unhealthy: !fit, Report: report, Checked: c.now}
	switch {
	case !fit && h.state == domain.Healthy:
		transit(c, h, healthLife, &h.state, onSicken, report)
		c.node.News = true
	case fit && h.state == domain.Unhealthy:
		transit(c, h, healthLife, &h.state, onRecover, "")
		c.node.News = true
	}
}

func (c *Core) judgeAllDisks() (findings []string, fit bool) {
	local, localFit := c.judgeDisks("local", func(d *disk) bool { return d.local })
	logs, logsFit := c.judgeDisks("log", func(d *disk) bool { return d.logs })
	return slices.Concat(local, logs), localFit && logsFit
}

// judgeDisks complains of one kind of directory, and reports whether enough of them are good.
func (c *Core) judgeDisks(kind string, ofKind func(*disk) bool) (findings []string, fit bool) {
	var bad []string
	all := 0
	for _, d := range c.disks {
		if !ofKind(d) {
			continue
		}
		all++
		if d.Fault != "" && c.config.Disks.CheckEvery > 0 {
			bad = append(bad, d.complaint())
		}
	}
	if len(bad) == 0 {
		return nil, true
	}
	return []string{fmt.Sprintf("%d of %d %s directories are bad: %s", len(bad), all, kind, strings.Join(bad, ", "))},
		areEnough(c.config.Disks, all-len(bad), all)
}

func areEnough(rules domain.DiskRules, good, all int) bool {
	return good > 0 && float64(good) >= rules.MinHealthy*float64(all)
}

// isFitWithout reports whether enough directories would be good if a disk's file system were bad too.
func (c *Core) isFitWithout(lost *disk) bool {
	for _, dirs := range [][]string{c.config.LocalDirs, c.config.LogDirs} {
		good := 0
		for _, dir := range dirs {
			if d := c.diskAt(dir); d.state == domain.DiskSound && !lost.sharesWith(d) {
				good++
			}
		}
		if !areEnough(c.config.Disks, good, len(dirs)) {
			return false
		}
	}
	return true
}

func (d *disk) complaint() string {
	if d.state == domain.DiskDead {
		return d.dir + " is dead, as " + d.Fault
	}
	return d.dir + " is full, as " + d.Fault
}

func (c *Core) isStalled() bool { return c.health.storeFault != "" }

func (c *Core) isUnhealthy() bool { return c.health.state == domain.Unhealthy }
