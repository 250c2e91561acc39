package script

import (
	"time"

	"bobbin/domain"
)

// Health is the part of a node's settings that says how it checks itself.
type Health struct {
	ChecksWarden bool
	// ScriptsEvery, unless zero, gives it a health script and one for its partition.
	ScriptsEvery time.Duration
	// GoodPercent is the use at which a full disk is good again, and MinHealthy the percentage of disks that must be.
	GoodPercent, MinHealthy int
}

// Scripts are the names of a node's scripts.
var Scripts = []string{string(domain.ProbeHealth), string(domain.ProbePartition)}

// Script sets what one of a node's scripts does from now on.
type Script struct {
	Node   int
	Name   string
	Result domain.ScriptResult
}

// BreakWarden makes every launch fail, for a reason of the host's.
type BreakWarden struct{ Node int }

// UseDisk has something other than the node take a share of a disk.
type UseDisk struct{ Node, Disk, Percent int }

func (l *line) health(h Health) Health {
	return Health{
		ChecksWarden: l.flag("check-warden", h.ChecksWarden), ScriptsEvery: read(l, "scripts", h.ScriptsEvery, l.time),
		GoodPercent: l.number("good-percent", h.GoodPercent, 0, 100), MinHealthy: l.number("min-healthy", h.MinHealthy, 0, 100),
	}
}

func readScript(l *line) Action {
	says, _ := l.option("says")
	return Script{
		Node: l.on(), Result: domain.ScriptResult{Output: says, Code: l.number("exit", 0, 0, 255)},
		Name: Scripts[l.choose("script", l.word("a script: health or partition"), Scripts)],
	}
}

func readUseDisk(l *line) Action {
	return UseDisk{Disk: l.disk(), Node: l.on(), Percent: int(l.between(0, 100)("the percentage", l.word("a percentage")))}
}
