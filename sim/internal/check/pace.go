package check

import (
	"context"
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

// streak is a call that has just failed, and how often in a row it has been repeated in haste.
type streak struct {
	op        domain.Op
	subject   domain.Subject
	failed    time.Duration
	hasty     int
	repeating bool
}

// streakOf returns nil unless the call has failed within the shortest pause, or is being repeated from within it.
func (n *Node) streakOf(op domain.Op, subject domain.Subject) *streak {
	n.streaks = slices.DeleteFunc(n.streaks, func(s streak) bool { return !s.repeating && n.agenda.Now()-s.failed >= shortestPause })
	if at := slices.IndexFunc(n.streaks, func(s streak) bool { return s.op == op && s.subject == subject }); at >= 0 {
		return &n.streaks[at]
	}
	return nil
}

func (n *Node) countFailure(done *domain.Done) {
	failed := done.Err != nil && done.Err.Text != context.Canceled.Error() // a node cancels a call only upon other news
	switch s := n.streakOf(done.Op, done.Subject); {
	case s != nil && !failed:
		*s = streak{}
	case s != nil:
		s.failed, s.repeating = n.agenda.Now(), false
	case failed && !slices.Contains(unpaced, done.Op):
		n.streaks = append(n.streaks, streak{op: done.Op, subject: done.Subject, failed: n.agenda.Now()})
	}
}

func (n *Node) pacing(call domain.Call) {
	if call == nil { // a commit
		return
	}
	if s := n.streakOf(call.Op(), call.Subject()); s != nil {
		s.hasty++
		s.repeating = true
		if s.hasty > mostHaste {
			n.Fail(Pace, "the node repeats %s of %s without a pause, though it keeps failing", s.op, s.subject)
		}
	}
}
