package dfs

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"

	"google.golang.org/protobuf/encoding/protodelim"
	"google.golang.org/protobuf/proto"

	"bobbin/adapters/internal/deadline"
	"bobbin/adapters/internal/pb"
)

// A request starts with the protocol's version, 28, and its operation.
const (
	opWriteBlock = "\x00\x1c\x50"
	opReadBlock  = "\x00\x1c\x51"
)

const (
	// maxMessage bounds all that a DataNode sends, but for packets.
	maxMessage = 64 << 10
	// readAhead holds a packet's header and checksums. Most of its data is then read in place.
	readAhead = 4 << 10
)

// stream is the two directions of a connection to a DataNode, above whatever protects them.
type stream struct {
	in  *bufio.Reader
	out io.Writer
}

func newStream(in io.Reader, out io.Writer) stream {
	return stream{in: bufio.NewReaderSize(in, readAhead), out: out}
}

// send makes one write of a prefix and a message.
func (s stream) send(prefix string, message proto.Message) error {
	encoded := bytes.NewBufferString(prefix)
	if _, err := protodelim.MarshalTo(encoded, message); err != nil {
		return err
	}
	_, err := encoded.WriteTo(s.out)
	return err
}

func (s stream) receive(message proto.Message) error {
	options := protodelim.UnmarshalOptions{MaxSize: maxMessage, UnmarshalOptions: proto.UnmarshalOptions{DiscardUnknown: true}}
	return hideEOF(options.UnmarshalFrom(s.in, message))
}

// ask begins an operation. The response is never nil, and with a refusal it may name the DataNode at fault.
func (s stream) ask(operation string, request proto.Message) (*pb.BlockOpResponse, error) {
	response := &pb.BlockOpResponse{}
	err := s.send(operation, request)
	if err == nil {
		err = s.receive(response)
	}
	if err == nil && response.GetStatus() != pb.Status_SUCCESS {
		err = fmt.Errorf("it refused with %s %.300q", response.GetStatus(), response.GetMessage())
	}
	return response, err
}

var errBroken = errors.New("the connection broke")

// hideEOF keeps a broken connection from passing for the end of a file.
func hideEOF(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errBroken
	}
	return err
}

func operationOn(block *pb.ExtendedBlock, token *pb.Token, client string) *pb.ClientOperationHeader {
	return &pb.ClientOperationHeader{BaseHeader: &pb.BaseHeader{Block: block, Token: token}, ClientName: &client}
}

// socket is a connection that ends with a context.
type socket struct {
	deadline.Conn
	unwatch func() bool
}

func (c *socket) close() {
	c.unwatch()
	_ = c.Close()
}

func addressOf(host string, node *pb.DatanodeInfo) string {
	return net.JoinHostPort(host, strconv.Itoa(int(node.GetId().GetXferPort())))
}

func (r transferRules) address(node *pb.DatanodeInfo) string {
	if r.byName {
		return addressOf(node.GetId().GetHostName(), node)
	}
	return addressOf(node.GetId().GetIpAddr(), node)
}

// dial connects to a DataNode for one operation on the block that the token is for.
func (r transferRules) dial(ctx context.Context, node *pb.DatanodeInfo, token *pb.Token) (*socket, stream, error) {
	conn, err := (&net.Dialer{Timeout: r.patience}).DialContext(ctx, "tcp", r.address(node))
	if err != nil {
		return nil, stream{}, err
	}
	c := &socket{Conn: deadline.Conn{Conn: conn, Patience: r.patience}, unwatch: context.AfterFunc(ctx, func() { _ = conn.Close() })}
	s := newStream(c, c)
	if r.shakesHands(node) {
		if s, err = s.shakeHands(r.levels, r.account(token)); err != nil {
			c.close()
			return nil, stream{}, fmt.Errorf("the handshake with the DataNode: %w", err)
		}
	}
	return c, s, nil
}
