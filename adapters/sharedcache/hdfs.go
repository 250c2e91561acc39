package sharedcache

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"path"
	"strings"
	"time"

	"github.com/colinmarc/hdfs/v2"

	"bobbin/adapters/internal/ipc"
	"bobbin/adapters/internal/pb"
)

// completePause separates the attempts to close a file whose last block the NameNode has not heard of yet.
const completePause = 50 * time.Millisecond

var nameNodeProtocol = ipc.Protocol{Name: "org.apache.hadoop.hdfs.protocol.ClientProtocol", Version: 1}

// hdfsStore is one upload's connection to the active NameNode. A failover fails that upload.
type hdfsStore struct {
	options Options
	address string
	client  *hdfs.Client
	hangUp  context.CancelFunc
}

func openHDFS(ctx context.Context, addresses []string, options Options) (store, error) {
	var failures []string
	for _, address := range addresses {
		s := &hdfsStore{options: options, address: address}
		// A silent NameNode must leave time to try the next one.
		err := s.connect(ctx, options.Stall/time.Duration(len(addresses)+1))
		if err == nil {
			return s, nil
		}
		failures = append(failures, address+": "+firstLine(err))
	}
	return nil, fmt.Errorf("no NameNode is active: %s", strings.Join(failures, "; "))
}

// firstLine drops Java's stack.
func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}

// connect ties the sockets to ctx, which the library knows nothing of. Once it is
// connected the NameNode's socket lasts a while longer, to remove the draft in order.
func (s *hdfsStore) connect(ctx context.Context, patience time.Duration) (err error) {
	var line context.Context
	line, s.hangUp = context.WithCancel(context.WithoutCancel(ctx))
	connecting := context.AfterFunc(ctx, s.hangUp)
	s.client, err = hdfs.NewClient(hdfs.ClientOptions{
		Addresses: []string{s.address}, User: s.options.User, DatanodeRecovery: true,
		UseDatanodeHostname: strings.EqualFold(strings.TrimSpace(s.options.FileSystems["dfs.client.use.datanode.hostname"]), "true"),
		NamenodeDialFunc:    dialUntil(line, patience), DatanodeDialFunc: dialUntil(ctx, patience),
		NamenodeReadTimeout: patience, NamenodeWriteTimeout: patience,
	})
	if err == nil {
		_, err = s.client.Stat("/") // which a standby refuses
	}
	connecting()
	if err != nil {
		s.close()
		return err
	}
	context.AfterFunc(ctx, func() {
		if line.Err() == nil {
			time.AfterFunc(cleanupPatience, s.hangUp)
		}
	})
	return nil
}

// dialUntil makes connections that are closed when ctx ends.
func dialUntil(ctx context.Context, patience time.Duration) func(context.Context, string, string) (net.Conn, error) {
	return func(_ context.Context, network, address string) (net.Conn, error) {
		conn, err := (&net.Dialer{Timeout: patience}).DialContext(ctx, network, address)
		if err == nil {
			context.AfterFunc(ctx, func() { _ = conn.Close() })
		}
		return conn, err
	}
}

func (s *hdfsStore) close() {
	s.hangUp() // first, since the library's Close waits for a request under way
	if s.client != nil {
		_ = s.client.Close()
	}
}

// explain names the user whom HDFS turned away, and gives the NameNode's reason, which the library leaves out.
func (s *hdfsStore) explain(err error) error {
	if errors.Is(err, fs.ErrPermission) {
		return fmt.Errorf("%w for the HDFS user %q", err, s.options.User)
	}
	if remote := hdfs.Error(nil); errors.As(err, &remote) {
		reason, _, _ := strings.Cut(remote.Message(), "\n")
		return fmt.Errorf("%w: %s", err, reason)
	}
	return err
}

func (s *hdfsStore) list(dir string) ([]fs.FileInfo, error) {
	files, err := s.client.ReadDir(dir)
	return files, s.explain(err)
}

func (s *hdfsStore) mkdirAll(dir string) error { return s.explain(s.client.MkdirAll(dir, dirMode)) }

func (s *hdfsStore) remove(name string) error { return s.explain(s.client.Remove(name)) }

func (s *hdfsStore) write(ctx context.Context, name string, fill func(io.Writer) error) (err error) {
	defer func() { err = s.explain(err) }()
	if err := s.checkPlain(path.Dir(name)); err != nil {
		return err
	}
	defaults, err := s.client.ServerDefaults()
	if err != nil {
		return err
	}
	file, err := s.client.CreateFile(name, defaults.Replication, defaults.BlockSize, draftMode)
	if err != nil {
		return err
	}
	if err = fill(file); err == nil {
		err = complete(ctx, file)
	}
	if err != nil {
		_ = file.Abandon() // to end the library's goroutines; the caller removes the file
		return err
	}
	// In this order: without the right to write, only HDFS's superuser can set a file's replication.
	if err := s.client.SetReplication(name, s.options.Replication); err != nil {
		return err
	}
	return s.client.Chmod(name, entryMode)
}

// checkPlain refuses what the library would write wrongly, or with a key server that no time-out covers.
func (s *hdfsStore) checkPlain(dir string) error {
	const encrypted, erasureCoded = 2, 4 // among a status's flags
	info, err := s.client.Stat(dir)
	if err != nil {
		return err
	}
	switch flags := info.Sys().(*hdfs.FileStatus).GetFlags(); {
	case flags&erasureCoded != 0:
		return fmt.Errorf("%s is erasure-coded, and only replicated files can be written", dir)
	case flags&encrypted != 0:
		return fmt.Errorf("%s lies in an encryption zone, where nothing can be written", dir)
	default:
		return nil
	}
}

func complete(ctx context.Context, file *hdfs.FileWriter) error {
	for {
		if err := file.Close(); !hdfs.IsErrReplicating(err) {
			return err
		}
		select {
		case <-time.After(completePause):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// rename makes the call itself, since the library's always overwrites. That would change
// the entry's modification time, and fail every job that had been handed the old one.
func (s *hdfsStore) rename(ctx context.Context, from, to string) error {
	err := callOnce(ctx, s.address, ipc.ClientOptions{Protocol: nameNodeProtocol, User: s.options.User},
		"rename2", &pb.Rename2Request{Src: &from, Dst: &to, OverwriteDest: new(false)}, &pb.Rename2Response{})
	if err == nil {
		return nil
	}
	if remote, ok := errors.AsType[*ipc.RemoteError](err); ok && strings.HasSuffix(remote.Class, ".FileAlreadyExistsException") {
		return fs.ErrExist
	}
	return fmt.Errorf("rename to %s: %s", to, firstLine(err))
}
