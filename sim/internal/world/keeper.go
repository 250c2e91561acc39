package world

import (
	"context"
	"errors"
	"iter"
	"time"

	"bobbin/domain"
	"bobbin/domain/registry"
	"bobbin/ports/registrar"
	"bobbin/sim/internal/cluster"
	"bobbin/sim/internal/fault"
	"bobbin/sim/internal/zookeeper"
)

// keeper is one process's share of looking after the registry. The production code blocks in its calls,
// so it runs as coroutines, which give way at each call and are resumed by the agenda.
type keeper struct {
	process  *process
	session  *zookeeper.Session // with which it campaigns
	ended    registrar.Ended
	sweeping bool
}

var errDied = errors.New("the process has gone")

// strand runs a function that can let time pass. Once its process has gone, no more does.
func (k *keeper) strand(run func(sleep func(time.Duration) bool)) {
	w := k.process.node.world
	next, stop := iter.Pull(func(yield func(time.Duration) bool) { run(yield) })
	w.registry.strands = append(w.registry.strands, stop)
	var resume func()
	resume = func() {
		if k.process.dead {
			stop()
		} else if pause, more := next(); more {
			w.agenda.After(pause, resume)
		}
	}
	w.agenda.After(0, resume)
}

// travel lets a call take its time, and suffer its fault.
func (k *keeper) travel(op fault.Op, sleep func(time.Duration) bool) func() (bool, error) {
	n := k.process.node
	return func() (bool, error) {
		takes, mishap := 2*n.jitter.Half(op), fault.Mishap{}
		if rule := n.plan.Take(op, ""); rule != nil {
			n.world.noteFault(n, domain.Subject{}, "%s %s", fault.KindNames[rule.Kind], op)
			if mishap.Next = rule.Kind; rule.Kind == fault.Crash {
				n.world.agenda.After(0, func() { n.crash(rule.Victim, rule.For) })
			} else {
				takes += min(rule.For, callTimeout)
			}
		}
		if !sleep(takes) {
			return false, errDied
		}
		_, arrives, err := mishap.Outcome()
		return arrives, err
	}
}

func (k *keeper) connect(sleep func(time.Duration) bool) (*zookeeper.Session, *registrar.Client) {
	session := k.process.node.world.registry.ensemble.Open()
	session.Travel, session.Erasing = k.travel(fault.AskRegistry, sleep), k.process.node.world.erasing
	return session, registrar.New(session, registry.Rules{})
}

func (k *keeper) start() {
	n := k.process.node
	k.strand(func(sleep func(time.Duration) bool) {
		var client *registrar.Client
		k.session, client = k.connect(sleep)
		tending := registrar.NewKeeper(client, registrar.KeeperOptions{
			Election: k.session, Roster: cluster.Roster{Manager: n.world.manager, Travel: k.travel(fault.AskManager, sleep)},
			Now: k.process.Now, NodeExpiry: cluster.NodeExpiry,
		})
		for alive := true; alive; alive = sleep(registrar.Tick) {
			report, _ := tending.Tend(context.Background()) // the next tick tries again
			k.tell(report)
		}
	})
}

func (k *keeper) observe(effects []domain.Effect) {
	if !k.ended.Note(effects) || k.sweeping {
		return
	}
	k.sweeping = true
	k.strand(func(sleep func(time.Duration) bool) {
		_, client := k.connect(sleep)
		for !k.ended.IsEmpty() {
			ended := k.ended
			k.ended = registrar.Ended{}
			report, _ := client.PurgeContainers(context.Background(), ended) // the elected keeper sees to what is left
			k.tell(report)
		}
		k.sweeping = false
	})
}

func (k *keeper) tell(report registrar.PurgeReport) {
	n := k.process.node
	for _, path := range report.Purged {
		n.world.traceScript("# " + n.name + " purges " + string(path))
	}
}
