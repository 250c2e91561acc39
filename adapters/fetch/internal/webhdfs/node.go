package webhdfs

import (
	"bobbin/adapters/internal/dfs"

	"context"
	"errors"
	"io"
	"io/fs"
	"net/url"
	"path"
	"strconv"
	"time"

	"bobbin/adapters/fetch/internal/source"
)

// status is WebHDFS's FileStatus.
type status struct {
	Type, Owner, Permission  string
	Length, ModificationTime int64
	FileID                   uint64
	EncBit                   bool
}

func (s *session) stat(name string) (status, error) {
	var answer struct{ FileStatus status }
	err := s.ask(name, url.Values{"op": {"GETFILESTATUS"}}, &answer)
	return answer.FileStatus, err
}

func (s *session) statInfo(name string) (fs.FileInfo, error) {
	found, err := s.stat(name)
	if err != nil {
		return nil, err
	}
	return found.info(name)
}

func (s status) info(name string) (fs.FileInfo, error) {
	permission, err := strconv.ParseUint(s.Permission, 8, 12)
	if err != nil || s.Length < 0 {
		return nil, errors.New("the server's answer is not the status of a file")
	}
	mode := fs.FileMode(permission).Perm()
	switch s.Type {
	case "FILE":
	case "DIRECTORY":
		mode |= fs.ModeDir
	default:
		mode |= fs.ModeIrregular
	}
	return dfs.Describe(path.Base(name), mode, s.Length, time.UnixMilli(s.ModificationTime)), nil
}

type node struct {
	session *session
	// spare is a copy of the session that Read does not change.
	spare  session
	path   string
	status status
	info   fs.FileInfo
	stream source.Stream
	// failed are the DataNodes that the NameNode is asked to pass over.
	failed []string
	// current is the DataNode that stream reads from.
	current string
	ended   bool
}

func (s *session) openNode(name string) (source.Node, error) {
	found, err := s.stat(name)
	if err != nil {
		return nil, err
	}
	info, err := found.info(name)
	if err != nil {
		return nil, err
	}
	// A DataNode could decrypt it, but would then send in the clear what a zone is there to protect.
	if found.EncBit && !info.IsDir() {
		return nil, source.ErrEncrypted
	}
	n := &node{session: s, spare: *s, path: name, status: found, info: info}
	n.stream.Open = n.openAt
	return n, source.CheckKind(info)
}

func (n *node) Info() fs.FileInfo { return n.info }

func (n *node) Owner() string { return n.status.Owner }

func (n *node) Reachable() bool { return source.CheckAncestors(n.path, n.session.statInfo) == nil }

// FileID returns the number of the file's inode.
func (n *node) FileID() uint64 { return n.status.FileID }

// Read asks for the data by path, so at the end it makes sure that the path still names the same file.
func (n *node) Read(p []byte) (int, error) {
	if n.ended || n.status.Length == 0 {
		return 0, io.EOF
	}
	count, err := n.stream.Read(p)
	if !errors.Is(err, io.EOF) {
		return count, err
	}
	now, err := n.session.stat(n.path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && (now.FileID != n.status.FileID || now.ModificationTime != n.status.ModificationTime) {
		return count, source.ErrChanged
	} else if err != nil {
		return count, err
	}
	n.ended = true
	return count, io.EOF
}

func (n *node) From(ctx context.Context, offset int64) (io.ReadCloser, error) {
	own := n.spare
	own.ctx = ctx
	return (&node{session: &own, path: n.path}).openAt(offset)
}

func (n *node) Child(name string) (source.Node, error) {
	return n.session.openNode(path.Join(n.path, name))
}

func (n *node) Close() { n.stream.Close() }
