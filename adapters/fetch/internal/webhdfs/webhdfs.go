// Package webhdfs reads webhdfs: and swebhdfs: URLs under simple authentication.
package webhdfs

import (
	"context"
	"net/http"

	"github.com/benbjohnson/clock"

	"bobbin/adapters/fetch/internal/source"
)

// Scheme is webhdfs or swebhdfs.
type Scheme struct {
	protocol  string
	listener  listener
	settings  source.Settings
	transport http.RoundTripper
	clock     clock.Clock
}

// New returns swebhdfs if secure is set, and else webhdfs.
func New(secure bool, settings source.Settings, transport http.RoundTripper, clk clock.Clock) *Scheme {
	s := &Scheme{protocol: "http", listener: httpListener, settings: settings, transport: transport, clock: clk}
	if secure {
		s.protocol, s.listener = "https", httpsListener
	}
	return s
}

// Open implements [source.Scheme].
func (s *Scheme) Open(ctx context.Context, request source.Request) (source.Node, error) {
	return s.open(ctx, request, s.listener.addresses)
}

// OpenBeside is Open for the authority of an hdfs: URL.
func (s *Scheme) OpenBeside(ctx context.Context, request source.Request) (source.Node, error) {
	return s.open(ctx, request, s.listener.beside)
}

func (s *Scheme) open(ctx context.Context, request source.Request, locate func(string, source.Settings) ([]string, error)) (source.Node, error) {
	name, err := request.HDFSPath()
	if err != nil {
		return nil, err
	}
	addresses, err := locate(request.Authority, s.settings)
	if err != nil {
		return nil, err
	}
	session := &session{ctx: ctx, scheme: s, user: request.User, addresses: addresses}
	n, err := session.openNode(name)
	if err == nil && request.Public {
		err = source.CheckAncestors(name, session.statInfo)
	}
	if err != nil {
		return nil, err
	}
	return n, nil
}
