package hdfs

import (
	"context"
	"io"
	"io/fs"
	"path"

	"bobbin/adapters/fetch/internal/source"
	"bobbin/adapters/internal/dfs"
)

// tree is what the nodes of one fetch share.
type tree struct {
	session *dfs.Session
	decode  func(name string) (source.Node, error)
	// another has a session of its own, since a session is for one goroutine.
	another func(context.Context) (*tree, error)
}

func (t *tree) stat(name string) (fs.FileInfo, error) { return t.session.Stat(name) }

func (t *tree) open(name string) (source.Node, error) {
	info, err := t.session.Stat(name)
	if err != nil {
		return nil, err
	}
	return &node{tree: t, path: name, info: info}, source.CheckKind(info)
}

type node struct {
	*tree
	path    string
	info    dfs.Status
	reader  *dfs.Reader // nil until the first Read
	decoded source.Node // takes its place for an erasure-coded file
}

func (n *node) Info() fs.FileInfo { return n.info }

func (n *node) Owner() string { return n.info.Owner }

func (n *node) Reachable() bool { return source.CheckAncestors(n.path, n.stat) == nil }

func (n *node) Read(p []byte) (_ int, err error) {
	if n.info.Striped {
		return n.readStriped(p)
	}
	if n.reader == nil {
		if n.reader, err = n.session.Read(n.path, n.info); err != nil {
			return 0, err
		}
	}
	return n.reader.Read(p)
}

func (n *node) From(ctx context.Context, offset int64) (io.ReadCloser, error) {
	t, err := n.another(ctx)
	if err != nil {
		return nil, err
	}
	var rest io.ReadCloser
	if n.info.Striped {
		rest, err = (&node{tree: t, path: n.path, info: n.info}).stripedFrom(ctx, offset)
	} else {
		rest, err = t.session.ReadFrom(n.path, n.info, offset)
	}
	if err != nil {
		t.session.Close()
		return nil, err
	}
	return sessionReader{rest, t.session}, nil
}

// sessionReader ends its session when it is closed.
type sessionReader struct {
	io.ReadCloser
	session *dfs.Session
}

func (r sessionReader) Close() error {
	defer r.session.Close()
	return r.ReadCloser.Close()
}

func (n *node) List() ([]string, error) {
	entries, err := n.session.List(n.path)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names, err
}

func (n *node) Child(name string) (source.Node, error) {
	return n.open(path.Join(n.path, name))
}

func (n *node) Close() {
	if n.reader != nil {
		n.reader.Close()
	}
	if n.decoded != nil {
		n.decoded.Close()
	}
}
