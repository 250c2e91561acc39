// Package dfs reads hdfs: URLs under simple authentication.
//
// The client library knows no context, retries little and trusts a broken
// stream. This package makes up for that by owning the library's sockets.
package dfs

import (
	"context"
	"errors"
	"path"
	"strings"
	"time"

	"github.com/benbjohnson/clock"

	"bobbin/adapters/fetch/internal/source"
	"bobbin/adapters/internal/fsconf"
)

// Scheme is the scheme of HDFS.
type Scheme struct {
	settings map[string]string
	patience time.Duration
	clock    clock.Clock
	pool     *pool
}

// New returns a Scheme that gives up on a server after it has been silent for patience.
func New(settings map[string]string, patience time.Duration, clk clock.Clock) *Scheme {
	return &Scheme{settings: settings, patience: patience, clock: clk, pool: newPool(clk)}
}

// Open implements [source.Scheme].
func (s *Scheme) Open(ctx context.Context, request source.Request) (source.Node, error) {
	if request.User == "" {
		return nil, errors.New("the request names no user for HDFS")
	}
	addresses, err := fsconf.NameNodes(request.Authority, s.settings)
	if err != nil {
		return nil, err
	}
	name := path.Clean(request.Path)
	if !path.IsAbs(name) {
		name = path.Join("/user", request.User, name)
	}

	session := &session{ctx: ctx, scheme: s, key: poolKey{request.Authority, request.User}, addresses: addresses}
	n, err := session.openNode(name)
	if err == nil && request.Public {
		err = checkAncestors(session, name)
	}
	if err != nil {
		session.release()
		return nil, err
	}
	return topNode{n}, nil
}

// Close implements [source.Scheme].
func (s *Scheme) Close() error {
	s.pool.close()
	return nil
}

func (s *Scheme) usesDataNodeHostnames() bool {
	return strings.EqualFold(strings.TrimSpace(s.settings["dfs.client.use.datanode.hostname"]), "true")
}

func checkAncestors(session *session, name string) error {
	for name != "/" {
		name = path.Dir(name)
		info, err := session.stat(name)
		if err != nil {
			return err
		}
		if err := source.CheckSearchable(name, info); err != nil {
			return err
		}
	}
	return nil
}

// topNode is the node that a fetch asked for. Its children share its session.
type topNode struct{ *node }

func (t topNode) Close() {
	t.node.Close()
	t.session.release()
}
