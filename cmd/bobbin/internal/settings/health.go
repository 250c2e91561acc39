package settings

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"bobbin/domain"
)

const (
	healthChecker = nm + "health-checker."
	// wardenCheck is the time between the warden's checks of itself, beside the one that follows each failed launch.
	wardenCheck = time.Minute
)

// number reads one that may have a fraction.
func (r *reader) number(key string, least, most float64) float64 {
	n := r.Float(key)
	if n < least || n > most {
		r.Reject(key, fmt.Sprintf("must be a number from %v to %v", least, most))
		return least
	}
	return n
}

func (r *reader) readHealth() {
	core := &r.node.Core
	core.Probes = append(core.Probes, domain.Probe{Kind: domain.ProbeWarden, Every: wardenCheck})
	every, first := r.duration(healthChecker+"interval-ms", time.Millisecond), r.Bool(healthChecker+"run-before-startup")
	timeout := r.timeout(healthChecker + "timeout-ms")
	for _, name := range r.List(healthChecker + "scripts") {
		prefix := healthChecker + name + "."
		if r.String(prefix+"path") == "" {
			continue
		}
		core.Probes = append(core.Probes, domain.Probe{
			Kind: domain.ProbeHealth, First: first, Every: cmp.Or(r.duration(prefix+"interval-ms", time.Millisecond), every),
			Script: r.script(prefix, cmp.Or(r.duration(prefix+"timeout-ms", time.Millisecond), timeout)),
		})
	}
}

func (r *reader) timeout(key string) time.Duration {
	timeout := r.Duration(key, time.Millisecond)
	if timeout <= 0 {
		r.Reject(key, "must be above 0")
	}
	return timeout
}

// script refuses one that cannot run. Hadoop goes on without a health script then, and so hides the fault that it was meant to find.
func (r *reader) script(prefix string, timeout time.Duration) domain.Script {
	path, _ := filepath.Abs(r.String(prefix + "path"))
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Mode()&0o111 == 0 {
		r.RejectWith(prefix+"path", "must name a file that can be executed", "Install the script there, with mode 755, or correct "+prefix+"path.")
	}
	return domain.Script{Path: path, Args: r.List(prefix + "opts"), Timeout: timeout}
}

func (r *reader) readLogLimits() {
	const prefix = nm + "container-log-monitor."
	if !r.Bool(prefix + "enable") {
		return
	}
	rules := &r.node.Core.Monitor
	rules.LogsEvery = r.timeout(prefix + "interval-ms")
	rules.LogDirBytes, rules.LogBytes = r.between(prefix+"dir-size-limit-bytes", 0, 1<<60), r.between(prefix+"total-size-limit-bytes", 0, 1<<60)
	rules.Every = min(cmp.Or(rules.Every, rules.LogsEvery), rules.LogsEvery)
}
