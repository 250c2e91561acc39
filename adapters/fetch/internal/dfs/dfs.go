// Package dfs reads hdfs: URLs under simple authentication.
//
// The client library knows no context, retries little and trusts a broken
// stream. This package makes up for that by owning the library's sockets.
package dfs

import (
	"context"
	"time"

	"github.com/benbjohnson/clock"

	"bobbin/adapters/fetch/internal/source"
	"bobbin/adapters/internal/fsconf"
)

// Scheme is the scheme of HDFS.
type Scheme struct {
	settings source.Settings
	decoder  Decoder
	patience time.Duration
	clock    clock.Clock
	pool     *pool
}

// New returns a Scheme that gives up on a server after it has been silent for patience.
func New(settings source.Settings, decoder Decoder, patience time.Duration, clk clock.Clock) *Scheme {
	return &Scheme{settings: settings, decoder: decoder, patience: patience, clock: clk, pool: newPool(clk)}
}

// Open implements [source.Scheme].
func (s *Scheme) Open(ctx context.Context, request source.Request) (source.Node, error) {
	name, err := request.HDFSPath()
	if err != nil {
		return nil, err
	}
	addresses, err := fsconf.NameNodes(request.Authority, s.settings)
	if err != nil {
		return nil, err
	}

	session := &session{ctx: ctx, scheme: s, key: poolKey{request.Authority, request.User}, addresses: addresses}
	n, err := session.openNode(name)
	if err == nil && request.Public {
		err = source.CheckAncestors(name, session.stat)
	}
	if err != nil {
		session.release()
		return nil, err
	}
	return topNode{n}, nil
}

// Close drops the idle connections.
func (s *Scheme) Close() { s.pool.close() }

// topNode is the node that a fetch asked for. Its children share its session.
type topNode struct{ *node }

func (t topNode) Close() {
	t.node.Close()
	t.session.release()
}
