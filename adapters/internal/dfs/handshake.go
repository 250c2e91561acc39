package dfs

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"

	"google.golang.org/protobuf/encoding/protodelim"
	"google.golang.org/protobuf/proto"

	"bobbin/adapters/internal/pb"
	"bobbin/adapters/internal/sasl"
)

const (
	// handshakeMagic takes the place of the protocol's version.
	handshakeMagic = "\xde\xad\xbe\xef"
	// A request starts with the version and an operation.
	requestPrefix = 3
	maxHandshake  = 64 << 10
)

var dataNodeService = sasl.Service{Protocol: "hdfs", Host: "0"}

// account is what DIGEST-MD5 proves to a DataNode.
type account struct{ name, password string }

func accountOfToken(token *pb.Token) account {
	encode := base64.StdEncoding.EncodeToString
	return account{name: encode(token.GetIdentifier()), password: encode(token.GetPassword())}
}

func accountOfKey(key *pb.DataEncryptionKey) account {
	encode := base64.StdEncoding.EncodeToString
	return account{
		name:     fmt.Sprintf("%d %s %s", int32(key.GetKeyId()), key.GetBlockPoolId(), encode(key.GetNonce())),
		password: encode(key.GetEncryptionKey()),
	}
}

// guardedConn shakes hands with a DataNode before the library's first request, which holds the block's token.
// The library's own handshake takes whichever level is offered first, and knows only RC4.
type guardedConn struct {
	net.Conn
	levels []sasl.Protection
	// key, unless nil, is the NameNode's for encrypted transfers, which replaces the token.
	key *pb.DataEncryptionKey

	writing sync.Mutex
	in      io.Reader // nil before the handshake
	out     io.Writer
}

func (c *guardedConn) Write(p []byte) (int, error) {
	c.writing.Lock()
	defer c.writing.Unlock()
	if c.out == nil {
		if err := c.shakeHands(p); err != nil {
			return 0, fmt.Errorf("the handshake with the DataNode %s: %w", c.RemoteAddr(), hideEOF(err))
		}
	}
	return c.out.Write(p)
}

func (c *guardedConn) Read(p []byte) (int, error) {
	if c.in == nil {
		return 0, net.ErrClosed
	}
	return c.in.Read(p)
}

func (c *guardedConn) accountFor(request []byte) (account, error) {
	if c.key != nil {
		return accountOfKey(c.key), nil
	}
	operation := &pb.OpReadBlock{}
	if err := protodelim.UnmarshalFrom(bytes.NewReader(request[min(requestPrefix, len(request)):]), operation); err != nil {
		return account{}, errors.New("the request has no block token")
	}
	return accountOfToken(operation.GetHeader().GetBaseHeader().GetToken()), nil
}

func (c *guardedConn) shakeHands(request []byte) error {
	who, err := c.accountFor(request)
	if err != nil {
		return err
	}
	exchange, in := sasl.NewDigestClient(dataNodeService, c.levels, who.name, who.password), bufio.NewReader(c.Conn)
	challenge, err := c.ask(in, handshakeMagic, &pb.DataTransferEncryptorMessage{})
	if err != nil {
		return fmt.Errorf("%w; its dfs.data.transfer.protection or dfs.encrypt.data.transfer may differ from this node's", err)
	}
	response := &pb.DataTransferEncryptorMessage{CipherOption: []*pb.CipherOption{{Suite: pb.CipherSuite_AES_CTR_NOPADDING.Enum()}}}
	if response.Payload, _, err = exchange.Step(challenge.GetPayload()); err != nil {
		return err
	}
	proof, err := c.ask(in, "", response)
	if err == nil {
		_, _, err = exchange.Step(proof.GetPayload())
	}
	if err == nil {
		c.in, c.out, err = protect(in, c.Conn, exchange.Layer(), proof.GetCipherOption())
	}
	return err
}

func (c *guardedConn) ask(in *bufio.Reader, prefix string, message *pb.DataTransferEncryptorMessage) (*pb.DataTransferEncryptorMessage, error) {
	message.Status = pb.DataTransferEncryptorMessage_SUCCESS.Enum()
	out := bytes.NewBufferString(prefix)
	if _, err := protodelim.MarshalTo(out, message); err != nil {
		return nil, err
	}
	if _, err := out.WriteTo(c.Conn); err != nil {
		return nil, err
	}
	answer := &pb.DataTransferEncryptorMessage{}
	options := protodelim.UnmarshalOptions{MaxSize: maxHandshake, UnmarshalOptions: proto.UnmarshalOptions{DiscardUnknown: true}}
	if err := options.UnmarshalFrom(in, answer); err != nil {
		return nil, err
	}
	if answer.GetStatus() != pb.DataTransferEncryptorMessage_SUCCESS {
		return nil, fmt.Errorf("it refused: %.300q", answer.GetMessage())
	}
	return answer, nil
}
