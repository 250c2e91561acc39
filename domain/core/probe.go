package core

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"bobbin/domain"
)

// probe is one of the configuration's, with its last answer.
type probe struct {
	work
	probeFacts
	domain.Probe
	number domain.ProbeNumber
}

type probeFacts struct {
	Due     bool
	Known   bool   `json:"Answered"`   // it has been answered once
	Finding string `json:",omitempty"` // why it holds the node to be unhealthy
}

func newProbes(config *domain.Config) []*probe {
	probes := make([]*probe, len(config.Probes))
	for i, each := range config.Probes {
		probes[i] = &probe{Probe: each, number: domain.ProbeNumber(i + 1), probeFacts: probeFacts{Due: true}}
	}
	return probes
}

func (p *probe) subject() domain.Subject { return p.number.Subject() }
func (*probe) record() domain.Record     { return nil }

func (p *probe) act(c *Core) {
	switch {
	case p.busy():
	case p.Due && p.Kind == domain.ProbeWarden:
		p.Due = false
		c.call(p, domain.CheckHost{Number: p.number})
		c.sleep(p, hostPatience)
	case p.Due:
		p.Due, p.timer = false, 0
		c.call(p, domain.RunScript{Number: p.number, Script: p.Script})
	case p.timer != 0:
	case p.Kind == domain.ProbeWarden && p.Finding != "": // no launch will come to ask again
		c.sleep(p, wardenRecheck)
	case p.Every > 0:
		c.sleep(p, p.Every)
	}
}

const wardenRecheck = 5 * time.Second

func (p *probe) timeUp(c *Core) {
	if !p.busy() {
		p.Due = true
		return
	}
	p.Finding = fmt.Sprintf("the warden has not answered for %s", hostPatience)
	c.wake(&c.health)
}

// suspectHost follows a failed launch, which is most often the user's mistake. Only a check can tell.
func (c *Core) suspectHost() {
	for _, p := range c.probes {
		if p.Kind == domain.ProbeWarden {
			p.Due = true
			c.wake(p)
		}
	}
}

func (p *probe) answered(c *Core, done domain.Done) {
	p.timer = 0
	p.Known, p.Finding = true, ""
	switch result := (domain.RunScript{}).ResultOf(done); {
	case p.Kind == domain.ProbePartition || p.Kind == domain.ProbeAttributes:
		if done.Err == nil && result.Code == 0 { // otherwise the last good answer stands
			c.node.labels.learn(p.Kind, result.Output)
		}
		return
	case done.Err != nil && p.Kind == domain.ProbeWarden:
		p.Finding = "the warden cannot launch containers: " + done.Why()
	case done.Err != nil:
		p.Finding = fmt.Sprintf("the health script %s failed: %s", p.Script.Path, done.Why())
	case result.Code == 0 && strings.Contains("\n"+result.Output, "\nERROR"): // as in Hadoop, a script that breaks is no verdict
		p.Finding = strings.TrimSpace(result.Output)
	}
	c.wake(&c.health)
}

// awaitsProbes reports whether a registration would lack something that it should have.
func (c *Core) awaitsProbes() bool {
	return slices.ContainsFunc(c.probes, func(p *probe) bool { return p.First && !p.Known })
}
