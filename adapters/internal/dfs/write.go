package dfs

import (
	"context"
	"crypto/cipher"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"time"

	"bobbin/adapters/internal/ipc"
	"bobbin/adapters/internal/pb"
)

const (
	// packetData is about how much of a file one packet carries.
	packetData = 64 << 10
	// pipelineAttempts is how many sets of DataNodes a block is offered to, as by Hadoop's client.
	pipelineAttempts = 4
	// leaseInterval is well within the minute after which another client may take a file over.
	leaseInterval = 20 * time.Second
	leasePatience = 5 * time.Second
	// completePause is the first between attempts to close a file whose blocks the NameNode has not heard of yet.
	completePause = 20 * time.Millisecond
)

// Write makes a new, replicated file in a directory that exists, even an erasure-coded one, with the bytes that
// fill writes. It fails with [fs.ErrExist] if the name is taken. After any other failure the caller removes the file.
func (s *Session) Write(name string, mode fs.FileMode, fill func(io.Writer) error) error {
	w, err := s.create(name, mode)
	if err != nil {
		return err
	}
	defer w.hangUp()
	if err := fill(w); err != nil {
		return err
	}
	if err := w.flush(); err != nil {
		return err
	}
	if err := w.finishBlock(); err != nil {
		return err
	}
	return w.complete()
}

// writer is a file that is being written.
type writer struct {
	session   *Session
	name      string
	id        uint64
	client    string // who holds the lease
	leaseDue  time.Time
	defaults  *pb.FsServerDefaults
	checksums checksums
	cipher    cipher.Stream // nil outside encryption zones

	pending  []byte            // less than a packet's data
	pipeline *pipeline         // nil between blocks
	last     *pb.ExtendedBlock // the latest that is finished
	err      error
}

func (s *Session) create(name string, mode fs.FileMode) (*writer, error) {
	defaults, err := s.defaults()
	if err != nil {
		return nil, err
	}
	sums, err := checksumsOf(checksumIn(defaults))
	if size := int64(defaults.GetBlockSize()); err == nil && size <= 0 {
		err = fmt.Errorf("a block cannot have %d bytes", size)
	}
	if err != nil {
		return nil, fmt.Errorf("the NameNode's defaults: %w", err)
	}
	w := &writer{session: s, name: name, client: clientName + "_" + rand.Text(), defaults: defaults, checksums: sums}
	answer := &pb.CreateResponse{}
	if err := s.call("create", &pb.CreateRequest{
		Src: &name, Masked: encodeMode(mode), ClientName: &w.client, CreateParent: new(false),
		CreateFlag:  new(uint32(pb.CreateFlag_CREATE | pb.CreateFlag_SHOULD_REPLICATE)),
		Replication: defaults.Replication, BlockSize: defaults.BlockSize,
		CryptoProtocolVersion: []pb.CryptoProtocolVersion{pb.CryptoProtocolVersion_ENCRYPTION_ZONES},
	}, answer); err != nil {
		return nil, err
	}
	status := statusOf(name, answer.GetFs())
	if status.Striped {
		return nil, errors.New("the NameNode has made an erasure-coded file, when asked for a replicated one")
	}
	w.id, w.leaseDue = status.ID, time.Now().Add(leaseInterval)
	w.cipher, err = s.cipherAt(status.encryption, 0)
	return w, err
}

// Write implements [io.Writer].
func (w *writer) Write(p []byte) (n int, _ error) {
	for n < len(p) && w.err == nil {
		room := w.packetSize() - len(w.pending)
		taken := min(room, len(p)-n)
		w.pending, n = append(w.pending, p[n:n+taken]...), n+taken
		if added := w.pending[len(w.pending)-taken:]; w.cipher != nil {
			w.cipher.XORKeyStream(added, added)
		}
		if taken == room {
			w.err = w.flush()
		}
	}
	return n, w.err
}

// packetSize is how much data the next packet can take: whole chunks, and no more than is left of the block.
func (w *writer) packetSize() int {
	left := int64(w.defaults.GetBlockSize())
	if w.pipeline != nil {
		left -= w.pipeline.size
	}
	return int(min(left, int64(max(packetData/w.checksums.chunk, 1)*w.checksums.chunk)))
}

func (w *writer) flush() error {
	if w.err != nil || len(w.pending) == 0 {
		return w.err
	}
	w.renewLease()
	if w.pipeline == nil {
		if err := w.beginBlock(); err != nil {
			return err
		}
	}
	if err := w.pipeline.write(w.pending); err != nil {
		return w.blame(w.pipeline, err)
	}
	w.pending = w.pending[:0]
	if w.packetSize() == 0 {
		return w.finishBlock()
	}
	return nil
}

// renewLease does not wait out a NameNode's absence, since DataNodes hang up after an idle minute. A lost lease fails a later call.
func (w *writer) renewLease() {
	if time.Now().Before(w.leaseDue) {
		return
	}
	ctx, cancel := context.WithTimeout(w.session.ctx, leasePatience)
	defer cancel()
	_ = w.session.nameNode.call(ctx, ipc.NewRequest("renewLease", &pb.RenewLeaseRequest{ClientName: &w.client}), nil)
	w.leaseDue = time.Now().Add(leaseInterval)
}

// beginBlock gives up a block whose DataNodes do not all take it, and asks for another without the one at fault.
func (w *writer) beginBlock() (failure error) {
	s := w.session
	var failed []*pb.DatanodeInfo
	for range pipelineAttempts {
		block, err := w.addBlock(failed)
		if err != nil && failure != nil {
			return fmt.Errorf("%s, and then %w", failure.Error(), err)
		} else if err != nil {
			return err
		}
		// The whole stall time, for the first DataNode waits over a minute before it names a silent one after it.
		rules, err := s.transferRules(s.nameNode.stall)
		if err != nil {
			return err
		}
		p := &pipeline{block: block, checksums: w.checksums}
		if err = p.open(s.ctx, rules, w.client, w.defaults); err == nil {
			w.pipeline = p
			return nil
		}
		failure, failed = w.blame(p, err), append(failed, p.nodeAtFault())
		if err := s.call("abandonBlock", &pb.AbandonBlockRequest{B: block.GetB(), Src: &w.name, Holder: &w.client, FileId: &w.id}, nil); err != nil {
			return err
		}
	}
	return failure
}

// addBlock asks for DataNodes other than those that have just failed and, unless that leaves too few, the suspects.
func (w *writer) addBlock(failed []*pb.DatanodeInfo) (*pb.LocatedBlock, error) {
	s, answer := w.session, &pb.AddBlockResponse{}
	ask := func(excluded []*pb.DatanodeInfo) error {
		return s.call("addBlock", &pb.AddBlockRequest{Src: &w.name, ClientName: &w.client, Previous: w.last, ExcludeNodes: excluded, FileId: &w.id}, answer)
	}
	suspected := s.client.suspects.list(time.Now())
	err := ask(slices.Concat(failed, suspected))
	if errors.As(err, new(refusedError)) && len(suspected) > 0 {
		err = ask(failed)
	}
	if err == nil && len(answer.GetBlock().GetLocs()) == 0 {
		err = errors.New("the NameNode names no DataNode for a block")
	}
	return answer.GetBlock(), err
}

func (w *writer) blame(p *pipeline, err error) error {
	s := w.session
	s.suspect(p.nodeAtFault())
	return s.explain(fmt.Errorf("the DataNode %s: %w", s.nameNode.transfers.address(p.nodeAtFault()), err))
}

func (w *writer) finishBlock() error {
	p := w.pipeline
	if p == nil {
		return nil
	}
	defer w.hangUp()
	if err := p.finish(); err != nil {
		return w.blame(p, err)
	}
	w.session.client.suspects.acquit(p.block.GetLocs()...)
	w.last = p.blockOf(p.size)
	return nil
}

func (w *writer) hangUp() {
	if w.pipeline != nil {
		w.pipeline.close()
		w.pipeline = nil
	}
}

// complete names the last block each time, since the NameNode takes no note of it while it waits for the one before.
func (w *writer) complete() error {
	s, stall := w.session, w.session.nameNode.stall
	ctx, cancel := context.WithTimeoutCause(s.ctx, stall, fmt.Errorf("the NameNode has not heard of the file's blocks for %v", stall))
	defer cancel()
	request, answer := &pb.CompleteRequest{Src: &w.name, ClientName: &w.client, Last: w.last, FileId: &w.id}, &pb.CompleteResponse{}
	for pauses := (backoff{next: completePause, most: time.Second}); ; {
		if err := s.call("complete", request, answer); err != nil || answer.GetResult() {
			return err
		}
		if !pauses.wait(ctx) {
			return context.Cause(ctx)
		}
		w.renewLease()
	}
}
