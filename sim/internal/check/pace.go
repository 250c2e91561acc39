package check

import (
	"slices"
	"time"

	"bobbin/domain"
)

// A call may follow its own failure within shortestPause only so many times in a row, since other news can hasten it.
const (
	shortestPause = 50 * time.Millisecond
	mostHaste     = 2
)

// unpaced calls follow from other events, and not from their own failure.
var unpaced = []domain.Op{domain.OpCheckDisk, domain.OpCheckHost, domain.OpSendSignal, domain.OpLaunch, domain.OpThinApp, domain.OpLinkResources}

type callKey struct {
	op      domain.Op
	subject domain.Subject
}

// streak is the failures in a row of one call.
type streak struct {
	last  time.Duration
	hasty int
}

func (n *Node) countFailure(done domain.Done) {
	key := callKey{done.Op, done.Subject}
	switch {
	case done.Err == nil:
		delete(n.streaks, key)
	case !slices.Contains(unpaced, done.Op):
		n.streaks[key] = streak{last: n.agenda.Now(), hasty: n.streaks[key].hasty}
	}
}

func (n *Node) pacing(call domain.Call) {
	key := callKey{call.Op(), call.Subject()}
	s, failed := n.streaks[key]
	if !failed {
		return
	}
	s.hasty++
	if n.agenda.Now()-s.last >= shortestPause {
		s.hasty = 0
	}
	n.streaks[key] = s
	if s.hasty > mostHaste {
		n.Fail(Pace, "the node repeats %s of %s without a pause, though it keeps failing", key.op, key.subject)
	}
}
