package yarn

import "context"

// Probe succeeds if the ResourceManager at an address would take this node's calls. It registers nothing.
func (t *Tracker) Probe(ctx context.Context, address string) error {
	return t.line.dialer.Probe(ctx, address)
}
