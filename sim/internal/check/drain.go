package check

import (
	"cmp"
	"fmt"

	"bobbin/domain"
	"bobbin/sim/internal/host"
)

// Disobeyed describes a container that still has a process although its stop was acknowledged. It is empty if there is none.
func (n *Node) Disobeyed() string {
	for _, g := range n.host.Groups {
		if g.Alive() && n.container(g.ID).excuses&stopAcknowledged != 0 {
			return fmt.Sprintf("%s still runs, though its stop was acknowledged", g.ID)
		}
	}
	return ""
}

// Leftover describes something that must not remain once all applications have finished. It is empty if there is nothing.
func (n *Node) Leftover() string {
	if len(n.unheard) > 0 {
		return fmt.Sprintf("the ResourceManager has not heard %s end", n.unheard[0].id)
	}
	if len(n.host.Groups) > 0 {
		return fmt.Sprintf("%s still has its cgroup", n.host.Groups[0].ID)
	}
	var cached int64
	for _, f := range n.host.AllFiles() {
		if f.Kind != host.Cached || f.App != (domain.AppID{}) || !f.Whole || n.store.Records[f.Entry.ID.Subject()] == nil {
			return fmt.Sprintf("%s is still there", f)
		}
		cached += f.Size.Bytes
	}
	switch {
	case cached > n.config.CacheBytes:
		return fmt.Sprintf("the caches hold %d bytes, over their limit of %d", cached, n.config.CacheBytes)
	case len(n.host.Tenants) > 0:
		return fmt.Sprintf("%d uids are still claimed", len(n.host.Tenants))
	case len(n.store.Launches) > 0:
		return fmt.Sprintf("the store still holds the credentials of %d launches", len(n.store.Launches))
	}
	return cmp.Or(n.leftoverRecord(), n.unreportedLogs())
}

func (n *Node) leftoverRecord() string {
	var first domain.Subject // by a fixed order, not the map's
	for subject, record := range n.store.Records {
		switch r := record.(type) {
		case domain.NodeRecord:
			continue
		case domain.LeaseRecord:
			if r.State == "free" {
				continue
			}
		case domain.ResourceRecord:
			if r.State == "ready" && (n.host.Entry(r.Entry.ID) != nil || n.host.Vanished[r.Entry.ID]) {
				continue
			}
		}
		if first == (domain.Subject{}) || subject.Compare(first) < 0 {
			first = subject
		}
	}
	if first == (domain.Subject{}) {
		return ""
	}
	return fmt.Sprintf("the store still has a record of %s", first)
}
