package check

import (
	"reflect"
	"slices"
	"time"

	"bobbin/domain"
	"bobbin/domain/core"
	"bobbin/ports/recording"
)

// mostSnapshots bounds those of a run, so that a long one stays quick.
const mostSnapshots = 2000

// Twin is a second core that takes each step of a node's. After each but an idle one, it is resumed from a snapshot.
// That is too slow for a sweep.
type Twin struct {
	node    *Node
	resumed *core.Core
	idle    bool
	saved   map[domain.Subject]domain.Record
}

// NewTwin returns a twin for the node's next process.
func (n *Node) NewTwin() *Twin { return &Twin{node: n, saved: map[domain.Subject]domain.Record{}} }

// WantsCheckpoint implements [bobbin/ports.Checkpointer].
func (t *Twin) WantsCheckpoint() bool { return !t.idle && t.node.snapshots < mostSnapshots }

// Checkpoint requires the steps since the last one to have saved all that they changed, and to have left both cores alike.
func (t *Twin) Checkpoint(_ time.Time, snapshot *core.Snapshot) {
	t.node.snapshots++
	if t.resumed != nil && !reflect.DeepEqual(t.resumed.Snapshot(), snapshot) {
		t.node.Fail(Replay, "a core that was resumed from a snapshot ends a step in another state")
	}
	var err error
	if t.resumed, err = core.Resume(snapshot); err != nil {
		t.node.Fail(Replay, "%v", err)
	}
	records, _ := snapshot.Records()
	for _, record := range records {
		if saved := t.saved[record.Subject()]; !reflect.DeepEqual(saved, lasting(record)) {
			t.node.Fail(Replay, "%s has changed without a write, from %+v to %+v", record.Subject(), saved, record)
		}
	}
}

// lasting leaves out what a snapshot has before the store does.
func lasting(record domain.Record) domain.Record {
	r, isContainer := record.(domain.ContainerRecord)
	if !isContainer {
		return record
	}
	r.Resources, r.Pulled, r.Tag = nil, nil, 0
	return r
}

// remember keeps a record as a snapshot should have it, which is without a container's output.
func (t *Twin) remember(record domain.Record) {
	if r, ok := record.(domain.ContainerRecord); ok && r.Outcome != nil {
		r.Outcome = new(r.Outcome.Redacted())
		record = r
	}
	t.saved[record.Subject()] = lasting(record)
}

// Observe requires the twin to take the step as the node's did.
func (t *Twin) Observe(now time.Time, event domain.Event, effects []domain.Effect) {
	if t.resumed == nil || t.node.snapshots >= mostSnapshots {
		return
	}
	if started, ok := event.(domain.Started); ok {
		for _, record := range started.Records {
			t.remember(record)
		}
	}
	for _, effect := range effects {
		if save, ok := effect.(domain.Save); ok {
			t.remember(save.Record)
		}
	}
	own := t.resumed.Step(now, event)
	t.idle = len(own) == 1 && len(effects) == 1 && isHeartbeat(effects[0])
	if t.idle {
		return
	}
	if got, want := recording.Describe(own), recording.Describe(effects); !slices.Equal(got, want) {
		t.node.Fail(Replay, "a core that was resumed from a snapshot answers %T with %q, and not %q", event, got, want)
	}
}

func isHeartbeat(effect domain.Effect) bool {
	if set, ok := effect.(domain.SetTimer); ok {
		return set.Timer.Subject == domain.Subject{}
	}
	_, ok := effect.(domain.Heartbeat)
	return ok
}
