// Package webhdfs reads webhdfs: and swebhdfs: URLs.
package webhdfs

import (
	"context"
	"net/http"
	"strings"

	"github.com/benbjohnson/clock"

	"bobbin/adapters/fetch/internal/source"
	"bobbin/adapters/internal/dfs"
	"bobbin/adapters/internal/fsconf"
	"bobbin/adapters/internal/tokenfile"
)

// Scheme is webhdfs or swebhdfs.
type Scheme struct {
	name, protocol string
	listener       fsconf.Listener
	settings       source.Settings
	transport      http.RoundTripper
	clock          clock.Clock
}

// New returns swebhdfs if secure is set, and else webhdfs.
func New(secure bool, settings source.Settings, transport http.RoundTripper, clk clock.Clock) *Scheme {
	s := &Scheme{name: "webhdfs", protocol: "http", listener: fsconf.HTTP, settings: settings, transport: transport, clock: clk}
	if secure {
		s.name, s.protocol, s.listener = "swebhdfs", "https", fsconf.HTTPS
	}
	return s
}

// Servers returns the addresses behind the authority of one of this scheme's URLs.
func (s *Scheme) Servers(authority string) ([]string, error) {
	return s.listener.Addresses(authority, s.settings)
}

// ServersBeside is Servers for the authority of an hdfs: URL.
func (s *Scheme) ServersBeside(authority string) ([]string, error) {
	return s.listener.Beside(authority, s.settings)
}

// Open implements [source.Scheme].
func (s *Scheme) Open(ctx context.Context, request source.Request) (source.Node, error) {
	addresses, err := s.Servers(request.Authority)
	if err != nil {
		return nil, err
	}
	return s.open(ctx, request, addresses, tokenfile.Service{
		Kind: strings.ToUpper(s.name) + " delegation", Logical: "ha-" + s.name + ":" + request.Authority, Addresses: addresses,
	})
}

// OpenBeside is Open for the authority of an hdfs: URL, and with its tokens.
func (s *Scheme) OpenBeside(ctx context.Context, request source.Request) (source.Node, error) {
	addresses, err := s.ServersBeside(request.Authority)
	if err != nil {
		return nil, err
	}
	nameNodes, err := fsconf.RPC.Addresses(request.Authority, s.settings)
	if err != nil {
		return nil, err
	}
	return s.open(ctx, request, addresses, dfs.TokenService(request.Authority, nameNodes))
}

func (s *Scheme) open(ctx context.Context, request source.Request, addresses []string, service tokenfile.Service) (source.Node, error) {
	name, err := request.HDFSPath()
	if err != nil {
		return nil, err
	}
	session := &session{ctx: ctx, scheme: s, addresses: addresses}
	if session.credentials, err = s.credentialsFor(ctx, request.Identity, service); err != nil {
		return nil, err
	}
	n, err := session.openNode(name)
	if err == nil && request.Public {
		err = source.CheckAncestors(name, session.statInfo)
	}
	return n, err
}
