package dfs

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"

	"github.com/colinmarc/hdfs/v2"

	"bobbin/adapters/fetch/internal/source"
)

type node struct {
	session *session
	path    string
	info    fs.FileInfo
	reader  *hdfs.FileReader // nil until the first Read
	decoded source.Node      // takes its place for an erasure-coded file
}

func (s *session) openNode(name string) (*node, error) {
	info, err := s.stat(name)
	if err != nil {
		return nil, err
	}
	if err := checkSupported(info); err != nil {
		return nil, err
	}
	return &node{session: s, path: name, info: info}, nil
}

func checkSupported(info fs.FileInfo) error {
	if statusOf(info).GetFileEncryptionInfo() != nil && !info.IsDir() {
		return source.ErrEncrypted
	}
	return source.CheckKind(info)
}

func statusOf(info fs.FileInfo) *hdfs.FileStatus {
	status, _ := info.Sys().(*hdfs.FileStatus)
	return status
}

func (n *node) Info() fs.FileInfo { return n.info }

func (n *node) Owner() string { return statusOf(n.info).GetOwner() }

func (n *node) Reachable() bool { return source.CheckAncestors(n.path, n.session.stat) == nil }

func (n *node) Read(p []byte) (int, error) {
	if n.isStriped() {
		return n.readStriped(p)
	}
	if n.reader == nil {
		if err := n.locateBlocks(); err != nil {
			return 0, err
		}
	}
	count, err := n.readVerified(p)
	if err != nil && !errors.Is(err, io.EOF) {
		n.session.discard()
		return 0, fmt.Errorf("no DataNode could supply the file's data: %w", err)
	}
	return count, err
}

// locateBlocks opens the file. Blocks are asked for by path, so it then makes
// sure that the path still names the file whose status was checked.
func (n *node) locateBlocks() error {
	var (
		reader *hdfs.FileReader
		now    fs.FileInfo
	)
	err := n.session.call(func(client *hdfs.Client) (err error) {
		if reader, err = client.Open(n.path); err != nil {
			return err
		}
		if reader.Stat().Size() > 0 {
			// An empty read makes the library ask for the blocks now.
			if _, err = reader.Read(nil); err != nil {
				return err
			}
		}
		now, err = client.Stat(n.path)
		return err
	})
	if err != nil {
		return err
	}
	if statusOf(now).GetFileId() != statusOf(n.info).GetFileId() || !now.ModTime().Equal(n.info.ModTime()) {
		return source.ErrChanged
	}
	n.reader = reader
	return nil
}

// readVerified returns only bytes whose checksums were verified. When a stream
// breaks, the library hands over the part of a packet that it has, unverified,
// so such a read is taken back and repeated.
func (n *node) readVerified(p []byte) (int, error) {
	sockets := n.session.client.sockets
	sockets.forgetBreaks()
	for {
		before := sockets.breakCount()
		count, err := n.reader.Read(p)
		if sockets.breakCount() == before {
			return count, err
		}
		if _, err := n.reader.Seek(-int64(count), io.SeekCurrent); err != nil {
			return 0, err
		}
	}
}

func (n *node) List() ([]string, error) {
	var names []string
	err := n.session.call(func(client *hdfs.Client) error {
		dir, err := client.Open(n.path)
		if err != nil {
			return err
		}
		names, err = dir.Readdirnames(0)
		return errors.Join(err, dir.Close())
	})
	return names, err
}

func (n *node) Child(name string) (source.Node, error) {
	child, err := n.session.openNode(path.Join(n.path, name))
	if err != nil {
		return nil, err
	}
	return child, nil
}

func (n *node) Close() {
	if n.reader != nil {
		_ = n.reader.Close()
	}
	if n.decoded != nil {
		n.decoded.Close()
	}
}
