package world

import (
	"time"

	"bobbin/domain"
	"bobbin/domain/notice"
	"bobbin/sim/internal/check"
	"bobbin/sim/internal/fault"
)

// jvm runs one process's Java services. A fault of the call "notify" kills it, before or after it has acted, or makes it slow.
type jvm struct {
	process  *process
	notices  notice.Queue
	listener *check.Listener
	busy     bool // with a notice, or with its start
	// recovered means that the node has told of all that it found at its start.
	recovered bool
}

const (
	jvmStart    = 500 * time.Millisecond
	jvmPatience = 5 * time.Second
)

func (j *jvm) start() {
	j.busy = true
	j.process.After(jvmStart, func() {
		j.notices.Restart()
		j.listener = j.process.node.checker.NewListener()
		j.next()
	})
}

func (j *jvm) observe(now time.Time, event domain.Event, effects []domain.Effect) {
	if _, is := event.(domain.Started); is {
		j.recovered = true
	}
	if j.notices.Observe(now, event, effects) && !j.busy {
		j.busy = true
		j.process.After(0, j.next)
	}
}

func (j *jvm) next() {
	n := j.process.node
	first, found := j.notices.First()
	if j.busy = found; !found {
		if j.recovered {
			j.listener.CaughtUp()
		}
		return
	}
	takes, dies := fault.Notify.Duration(), false
	if rule := n.plan.Take(fault.Notify, ""); rule != nil {
		n.world.noteFault(n, domain.Subject{}, "%s %s", fault.KindNames[rule.Kind], fault.Notify)
		isSlow := rule.Kind == fault.Hang || rule.Kind == fault.Delay
		if dies = !isSlow || rule.For >= jvmPatience; isSlow {
			takes = min(rule.For, jvmPatience)
		}
	}
	j.process.After(takes, func() {
		if j.listener.Hear(first); dies {
			j.start()
			return
		}
		n.world.traceScript("# " + n.name + " tells its Java services: " + n.subjectOf(first) + " " + string(first.Kind))
		j.notices.Taken()
		j.next()
	})
}

func (n *node) subjectOf(told notice.Notice) string {
	if told.Spec != nil {
		return n.world.names[told.Spec.ID.Subject()]
	}
	return n.world.names[told.App.Subject()]
}
