package check

import (
	"time"

	"bobbin/domain"
)

// A store may keep a node from its ResourceManager for so long, beyond the heartbeats' interval:
// from its first refusal of a write, or in all, since one that is only slow gets more patience.
const (
	silenceAfterFailure = 20 * time.Second
	longestSilence      = 80 * time.Second
)

// contact is what has been seen of one process's calls to its ResourceManager.
type contact struct {
	begun, calling, leaving bool
	last, interval          time.Duration
	// failing is when the store first refused a write since the last call.
	failing time.Duration
	// stalled means that the node knows its store to be stalled.
	stalled bool
	// sentAway means that the answer to one was that the node is excluded, or must shut down.
	sentAway bool
}

// CommitFailed judges a node whose store has just refused a write.
func (n *Node) CommitFailed() {
	c := &n.contact
	now := n.agenda.Now()
	if c.failing <= c.last {
		c.failing = now
	}
	silence := now - c.last
	overdue := now-c.failing > silenceAfterFailure+c.interval || silence > longestSilence+c.interval
	if c.begun && !c.calling && !c.leaving && overdue {
		n.Fail(Stuck, "the node cannot write its store, and has not called its ResourceManager for %s", silence)
	}
}

func (n *Node) calling(effect domain.Effect) {
	switch e := effect.(type) {
	case domain.Register, domain.Heartbeat, domain.Unregister:
		n.contact.begun, n.contact.calling = true, true
	case domain.SendSignal:
		if n.contact.stalled { // a crash would lose its reason
			n.container(e.Container).excuses |= codeLost | termAsked
		}
	case domain.RemoveResource:
		n.removingUnrecorded(func(entry *domain.CacheEntry) bool { return entry.ID == e.Entry.ID })
	case domain.RemoveApp:
		n.removingUnrecorded(func(entry *domain.CacheEntry) bool { return entry.App == e.App })
	case domain.HandOverApp:
		n.removingUnrecorded(func(entry *domain.CacheEntry) bool { return entry.App == e.App })
	}
}

// removingUnrecorded notes entries that a stalled store still lists. To the node's next process they have gone behind its back.
func (n *Node) removingUnrecorded(match func(*domain.CacheEntry) bool) {
	if !n.contact.stalled {
		return
	}
	for _, f := range n.host.Files {
		if f.Whole && n.store.Records[f.Entry.ID.Subject()] != nil && match(&f.Entry) {
			n.host.Vanished[f.Entry.ID] = true
		}
	}
}

func (c *contact) answered(now, interval time.Duration) {
	c.calling, c.last, c.interval = false, now, max(c.interval, interval)
}
