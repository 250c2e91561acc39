package yarn

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"bobbin/adapters/internal/pb"
	"bobbin/domain"
	"bobbin/ports"
)

// collectors are the timeline service's. A ResourceManager stamps each that is new to it, and keeps the one with the latest stamp.
type collectors struct {
	mu sync.Mutex
	// known has the latest stamp of each, and pending those that the ResourceManager has yet to name.
	known, pending map[domain.AppID]*pb.AppCollectorData
}

var _ ports.Collectors = (*Tracker)(nil)

// Announce implements [ports.Collectors].
func (t *Tracker) Announce(collector ports.Collector) {
	data := &pb.AppCollectorData{AppId: encodeAppID(collector.App), AppCollectorAddr: &collector.Address}
	if token := collector.Token; token != nil {
		data.AppCollectorToken = &pb.Token{Identifier: token.Identifier, Password: token.Password, Kind: &token.Kind, Service: &token.Service}
	}
	t.collectors.mu.Lock()
	defer t.collectors.mu.Unlock()
	t.collectors.pending[collector.App] = data
}

// Withdraw implements [ports.Collectors].
func (t *Tracker) Withdraw(app domain.AppID) { t.collectors.take(nil, nil, []domain.AppID{app}) }

// Addresses implements [ports.Collectors].
func (t *Tracker) Addresses() map[domain.AppID]string {
	t.collectors.mu.Lock()
	defer t.collectors.mu.Unlock()
	addresses := map[domain.AppID]string{}
	for _, all := range []map[domain.AppID]*pb.AppCollectorData{t.collectors.known, t.collectors.pending} {
		for app, data := range all {
			addresses[app] = data.GetAppCollectorAddr()
		}
	}
	return addresses
}

func (c *collectors) init() {
	c.known, c.pending = map[domain.AppID]*pb.AppCollectorData{}, map[domain.AppID]*pb.AppCollectorData{}
}

func (c *collectors) unconfirmed() []*pb.AppCollectorData {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Collect(maps.Values(c.pending))
}

// restart is for a new ResourceManager, which has stored none.
func (c *collectors) restart(running []domain.AppID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	known, pending := c.known, c.pending
	c.init()
	for _, app := range running {
		if data := cmp.Or(pending[app], known[app]); data != nil {
			c.pending[app] = data
		}
	}
}

func (c *collectors) take(sent, named []*pb.AppCollectorData, finished []domain.AppID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, data := range named {
		app := decodeAppID(data.GetAppId())
		if old := c.known[app]; old == nil || compareStamps(old, data) < 0 {
			c.known[app] = data
		}
		if slices.Contains(sent, c.pending[app]) { // else the answer is about its predecessor
			delete(c.pending, app)
		}
	}
	for _, app := range finished {
		delete(c.known, app)
		delete(c.pending, app)
	}
}

func compareStamps(a, b *pb.AppCollectorData) int {
	return cmp.Or(cmp.Compare(a.GetRmIdentifier(), b.GetRmIdentifier()), cmp.Compare(a.GetVersion(), b.GetVersion()))
}
