package dfs

import (
	"crypto/cipher"

	"bobbin/adapters/internal/pause"

	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"time"

	"bobbin/adapters/internal/pb"
)

// ErrChanged reports a file that is no longer the one that was described.
var ErrChanged = errors.New("the source changed while it was read")

// A read that makes no progress has four turns, each with the blocks' present places, and with pauses
// between them that add up to the outage. A turn goes round a block's DataNodes a few times.
const (
	pausesPerOutage = 1 + 2 + 4
	roundsPerTurn   = 3
)

// Reader reads a file, and returns only bytes whose checksums were verified.
type Reader struct {
	session *Session
	name    string
	status  Status
	// blocks starts with the one that has the byte at offset, which is the first after those in unread.
	blocks []*pb.LocatedBlock
	offset int64
	unread []byte
	buffer bytes.Buffer
	cipher cipher.Stream // nil outside encryption zones

	// These are nil between blocks, and after a failure.
	node    *pb.DatanodeInfo
	socket  *socket
	replica *replica
}

// Read opens the replicated file that Stat has described.
func (s *Session) Read(name string, described Status) (*Reader, error) {
	return s.read(name, described, 0)
}

// ReadFrom is [Session.Read] from an offset.
func (s *Session) ReadFrom(name string, described Status, offset int64) (io.ReadCloser, error) {
	r, err := s.read(name, described, offset)
	if err != nil {
		return nil, err
	}
	return closer{r}, nil
}

type closer struct{ *Reader }

func (c closer) Close() error {
	c.Reader.Close()
	return nil
}

func (s *Session) read(name string, described Status, offset int64) (*Reader, error) {
	if described.IsDir() || described.Striped {
		return nil, errors.New("only a replicated file can be read")
	}
	stream, err := s.cipherAt(described.encryption, offset)
	if err != nil {
		return nil, err
	}
	r := &Reader{session: s, name: name, status: described, offset: offset, cipher: stream}
	if err := r.locate(); err != nil {
		return nil, err
	}
	return r, nil
}

// locate asks where the remaining blocks are. That goes by the path, so it makes sure that the path still names the same file.
func (r *Reader) locate() error {
	answer := &pb.GetBlockLocationsResponse{}
	request := &pb.GetBlockLocationsRequest{Src: &r.name, Offset: new(uint64(r.offset)), Length: new(uint64(r.status.Size() - r.offset))}
	switch err := r.session.call("getBlockLocations", request, answer); {
	case err != nil:
		return err
	case answer.Locations == nil:
		return fs.ErrNotExist
	case answer.Locations.GetUnderConstruction(): // only its DataNodes know its length
		return errors.New("the file is still being written")
	}
	now, err := r.session.Stat(r.name)
	if err != nil {
		return err
	}
	if now.ID != r.status.ID || now.Size() != r.status.Size() || !now.ModTime().Equal(r.status.ModTime()) {
		return ErrChanged
	}
	r.blocks = answer.Locations.GetBlocks()
	return nil
}

// Read implements [io.Reader].
func (r *Reader) Read(p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		if len(r.unread) == 0 {
			err = r.fill()
		}
		copied := copy(p[n:], r.unread)
		n, r.unread = n+copied, r.unread[copied:]
	}
	if r.cipher != nil {
		r.cipher.XORKeyStream(p[:n], p[:n])
	}
	return n, err
}

// fill gets the next packet's bytes, from the DataNode that sent the last if it can.
func (r *Reader) fill() error {
	if r.replica != nil && r.replica.isDone() {
		r.replica.finish()
		r.session.client.suspects.acquit(r.node)
		r.Close()
	}
	if r.offset >= r.status.Size() {
		return io.EOF
	}
	if r.replica != nil && r.take() == nil {
		return nil
	}
	s := r.session
	for wait := s.nameNode.outage / pausesPerOutage; ; wait *= 2 {
		failure, err := r.takeTurn()
		if err != nil || failure == nil {
			return err
		}
		if wait <= 0 || wait >= s.nameNode.outage || !pause.For(s.ctx, wait) {
			return s.explain(fmt.Errorf("no DataNode could supply the file's data: %w", failure))
		}
		if err := r.locate(); err != nil {
			return err
		}
	}
}

// takeTurn tries the DataNodes of the block at the offset. It returns the last one's failure if they all fail, and any other error apart.
func (r *Reader) takeTurn() (failure, _ error) {
	block, err := r.currentBlock()
	if err != nil {
		return nil, err
	}
	s := r.session
	failure = errors.New("the NameNode knows of no replica")
	for _, node := range slices.Repeat(s.client.suspects.rank(block.GetLocs(), time.Now()), roundsPerTurn) {
		rules, err := s.transferRules(s.nameNode.patience())
		if err != nil {
			return nil, err
		}
		if err = r.connect(rules, node, block); err == nil {
			err = r.take()
		}
		if err == nil {
			return nil, nil
		}
		failure = fmt.Errorf("%s: %w", rules.address(node), err)
	}
	return failure, nil
}

func (r *Reader) currentBlock() (*pb.LocatedBlock, error) {
	for ; len(r.blocks) > 0; r.blocks = r.blocks[1:] {
		start, size := int64(r.blocks[0].GetOffset()), int64(r.blocks[0].GetB().GetNumBytes())
		if start >= 0 && start <= r.offset && r.offset-start < size {
			return r.blocks[0], nil
		}
	}
	return nil, fmt.Errorf("the NameNode names no block for byte %d of the file", r.offset)
}

func (r *Reader) connect(rules transferRules, node *pb.DatanodeInfo, block *pb.LocatedBlock) (err error) {
	var s stream
	r.node = node
	if r.socket, s, err = rules.dial(r.session.ctx, node, block.GetBlockToken()); err == nil {
		r.replica, err = readReplica(s, block, r.offset-int64(block.GetOffset()), &r.buffer)
	}
	return r.hangUpOn(err)
}

func (r *Reader) take() (err error) {
	r.unread, err = r.replica.next()
	r.offset += int64(len(r.unread))
	return r.hangUpOn(err)
}

func (r *Reader) hangUpOn(err error) error {
	if err != nil {
		r.session.suspect(r.node)
		r.Close()
	}
	return err
}

// Close drops the connection to the DataNode.
func (r *Reader) Close() {
	if r.socket != nil {
		r.socket.close()
	}
	r.node, r.socket, r.replica = nil, nil, nil
}
