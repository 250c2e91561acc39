package check

import (
	"reflect"
	"slices"
	"time"

	"bobbin/domain"
	"bobbin/domain/core"
	"bobbin/ports/recording"
)

// Twin takes a node's recording, with a snapshot before every step. That is too slow for a sweep.
type Twin struct {
	node     *Node
	snapshot *core.Snapshot
	resumed  *core.Core // that has taken the last step too, or nil
	saved    map[domain.Subject]domain.Record
}

// NewTwin returns a twin for the node's next process.
func (n *Node) NewTwin() *Twin { return &Twin{node: n, saved: map[domain.Subject]domain.Record{}} }

// WantsCheckpoint implements [bobbin/ports.Checkpointer].
func (*Twin) WantsCheckpoint() bool { return true }

// Checkpoint requires the last step to have saved all that it changed, and to have left both cores alike.
func (t *Twin) Checkpoint(_ time.Time, snapshot *core.Snapshot) {
	t.snapshot = snapshot
	if t.resumed == nil {
		return
	}
	if !reflect.DeepEqual(t.resumed.Snapshot(), snapshot) {
		t.node.Fail(Replay, "a core that was resumed from a snapshot ends a step in another state")
	}
	records, _ := snapshot.Records()
	for _, record := range records {
		if saved := t.saved[record.Subject()]; !reflect.DeepEqual(lasting(saved), lasting(record)) {
			t.node.Fail(Replay, "%s has changed without a write, from %+v to %+v", record.Subject(), saved, record)
		}
	}
}

// lasting leaves out what a snapshot has more or less of than the store.
func lasting(record domain.Record) domain.Record {
	r, isContainer := record.(domain.ContainerRecord)
	if !isContainer {
		return record
	}
	if r.Outcome != nil {
		r.Outcome = new(r.Outcome.Redacted())
	}
	r.Resources, r.Tag = nil, 0
	return r
}

// Observe requires a core that is resumed from the snapshot to take the step as the node's did.
func (t *Twin) Observe(now time.Time, event domain.Event, effects []domain.Effect) {
	if started, ok := event.(domain.Started); ok {
		for _, record := range started.Records {
			t.saved[record.Subject()] = record
		}
	}
	for _, effect := range effects {
		if save, ok := effect.(domain.Save); ok {
			t.saved[save.Record.Subject()] = save.Record
		}
	}
	t.resumed = nil
	if len(effects) == 1 && isHeartbeat(effects[0]) { // as in most steps
		return
	}
	resumed, err := core.Resume(t.snapshot)
	if err != nil {
		t.node.Fail(Replay, "%v", err)
		return
	}
	t.resumed = resumed
	if got, want := recording.Describe(resumed.Step(now, event)), recording.Describe(effects); !slices.Equal(got, want) {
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
