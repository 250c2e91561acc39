// Package hdfs reads hdfs: URLs.
package hdfs

import (
	"context"

	"bobbin/adapters/fetch/internal/source"
	"bobbin/adapters/internal/dfs"
)

// Scheme is the scheme of HDFS.
type Scheme struct {
	files   *dfs.Client
	decoder Decoder
}

// New returns a Scheme.
func New(files *dfs.Client, decoder Decoder) *Scheme { return &Scheme{files: files, decoder: decoder} }

// Open implements [source.Scheme].
func (s *Scheme) Open(ctx context.Context, request source.Request) (source.Node, error) {
	name, err := request.HDFSPath()
	if err != nil {
		return nil, err
	}
	t, err := s.newTree(ctx, request)
	if err != nil {
		return nil, err
	}
	n, err := t.open(name)
	if err == nil && request.Public {
		err = source.CheckAncestors(name, t.stat)
	}
	if err != nil {
		t.session.Close()
		return nil, err
	}
	return topNode{n, t.session}, nil
}

func (s *Scheme) newTree(ctx context.Context, request source.Request) (*tree, error) {
	session, err := s.files.Open(ctx, request.Authority, request.Identity)
	if err != nil {
		return nil, err
	}
	decode := func(name string) (source.Node, error) {
		guarded, err := session.GuardsData()
		if err != nil {
			return nil, err
		}
		return s.decoder(ctx, source.Request{Authority: request.Authority, Path: name, Identity: request.Identity}, guarded)
	}
	another := func(ctx context.Context) (*tree, error) { return s.newTree(ctx, request) }
	return &tree{session: session, decode: decode, another: another}, nil
}

// topNode is the node that a fetch asked for. Its children share its session.
type topNode struct {
	source.Node
	session *dfs.Session
}

func (t topNode) Close() {
	t.Node.Close()
	t.session.Close()
}
