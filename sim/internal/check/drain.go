package check

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"bobbin/domain"
	"bobbin/sim/internal/host"
)

// complaint is worded only when it is read, since most end by themselves.
type complaint func() string

func (c complaint) Error() string { return c() }

func complain(format string, args ...any) error {
	return complaint(func() string { return fmt.Sprintf(format, args...) })
}

// Disobeyed describes a container that still has a process although its stop was acknowledged, or that ignores another change.
func (n *Node) Disobeyed() error {
	for _, g := range n.host.Groups {
		if g.Alive() && n.container(g.ID).excuses&stopAcknowledged != 0 {
			return complain("%s still runs, though its stop was acknowledged", g.ID)
		}
	}
	return n.unrevised()
}

// Leftover describes something that must not remain once all applications have finished.
func (n *Node) Leftover() error {
	if len(n.unheard) > 0 {
		return complain("the ResourceManager has not heard %s end", n.unheard[0].id)
	}
	if len(n.host.Groups) > 0 {
		return complain("%s still has its cgroup", n.host.Groups[0].ID)
	}
	var cached int64
	for _, f := range n.host.AllFiles() {
		// One that was half removed without the store counts as cached, until it is evicted or asked for.
		sound := f.Whole || f.Aside && n.host.Vanished[f.Entry.ID]
		if f.Kind != host.Cached || f.App != (domain.AppID{}) || !sound || n.store.Records[f.Entry.ID.Subject()] == nil {
			return complain("%s is still there", f)
		}
		cached += f.Size.Bytes
	}
	switch {
	case cached > n.config.CacheBytes:
		return complain("the caches hold %d bytes more than their limit", cached-n.config.CacheBytes)
	case n.unhealthy:
		return errors.New("the node is still unhealthy")
	case len(n.host.Tenants) > 0:
		return complain("%d uids are still claimed", len(n.host.Tenants))
	case len(n.store.Launches) > 0:
		return complain("the store still holds the credentials of %d launches", len(n.store.Launches))
	}
	if subject, found := n.firstStrayRecord(); found {
		return complain("the store still has a record of %s", subject)
	}
	if len(n.logs.owed) > 0 {
		return complain("the ResourceManager has not heard what became of the logs of %s", slices.MinFunc(slices.Collect(maps.Keys(n.logs.owed)), domain.AppID.Compare))
	}
	return nil
}

func (n *Node) firstStrayRecord() (first domain.Subject, found bool) {
	for subject, record := range n.store.Records {
		if (!found || subject.Compare(first) < 0) && !n.mayStay(record) {
			first, found = subject, true
		}
	}
	return first, found
}

func (n *Node) mayStay(record domain.Record) bool {
	switch r := record.(type) {
	case domain.NodeRecord:
		return true
	case domain.LeaseRecord:
		return r.State == domain.LeaseFree
	case domain.ResourceRecord:
		return r.State == domain.ResourceReady && (n.host.Entry(r.Entry.ID) != nil || n.host.Vanished[r.Entry.ID])
	default:
		return false
	}
}

// IsCrowded reports whether a download has failed for want of room, though the node has nothing to evict.
func (n *Node) IsCrowded() bool {
	return n.wanting && !slices.ContainsFunc(n.host.AllFiles(), func(f *host.File) bool { return f.Kind == host.Cached && f.App == domain.AppID{} })
}
