package ipc

import (
	"bufio"
	"fmt"
	"net"
	"slices"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"bobbin/adapters/internal/pb"
	"bobbin/adapters/internal/sasl"
)

const (
	// writeTimeout ends a connection whose peer has stopped reading.
	writeTimeout = time.Minute
	// wrapAllowance covers the envelope of a frame that Java wraps whole, however long it is.
	wrapAllowance = 1 << 10
)

// link carries frames, through a SASL layer once there is one. It has one reader and any number of writers.
// Each frame is one write, and Go sets TCP_NODELAY, so none waits for an acknowledgement.
type link struct {
	conn net.Conn
	side side
	raw  *bufio.Reader

	// These change only until the handshake has ended.
	limit      int
	layer      sasl.Layer
	beforeLong func() error

	unwrapped []byte
	writing   sync.Mutex
}

// side hides the one difference between the two ends of a link: the header of a SASL frame.
type side interface {
	saslHeader() proto.Message
	skipSASLHeader(*frame) error
}

func newLink(conn net.Conn, side side) *link {
	return &link{conn: conn, side: side, raw: bufio.NewReader(conn), limit: maxHandshake}
}

func (l *link) receive() (frame, error) {
	if l.layer == nil {
		return readFrame(l.raw, l.limit, l.beforeLong)
	}
	return readFrame(unwrapper{l}, l.limit, l.beforeLong)
}

func (l *link) receiveSASL() (*pb.RPCSasl, error) {
	f, err := readFrame(l.raw, l.limit+wrapAllowance, l.beforeLong)
	if err != nil {
		return nil, err
	}
	if err := l.side.skipSASLHeader(&f); err != nil {
		return nil, err
	}
	message := &pb.RPCSasl{}
	if err := f.checkFields(message.ProtoReflect().Descriptor()); err != nil {
		return nil, err
	}
	return message, f.next(message)
}

func (l *link) sendSASL(message *pb.RPCSasl) error { return l.send(l.side.saslHeader(), message) }

func (l *link) send(messages ...proto.Message) error {
	encoded, err := appendFrame(nil, messages...)
	if err != nil {
		return err
	}
	return l.write(encoded)
}

func (l *link) write(data []byte) error {
	l.writing.Lock()
	defer l.writing.Unlock()
	data, err := l.wrap(data)
	if err != nil {
		return err
	}
	if err := l.conn.SetWriteDeadline(time.Now().Add(writeTimeout)); err != nil {
		return err
	}
	_, err = l.conn.Write(data)
	return err
}

func (l *link) wrap(data []byte) ([]byte, error) {
	if l.layer == nil {
		return data, nil
	}
	var frames []byte
	for piece := range slices.Chunk(data, l.layer.MaxMessage()) {
		token, err := l.layer.Wrap(piece)
		if err != nil {
			return nil, err
		}
		frames, err = appendFrame(frames, l.side.saslHeader(), &pb.RPCSasl{State: pb.RPCSasl_WRAP.Enum(), Token: token})
		if err != nil {
			return nil, err
		}
	}
	return frames, nil
}

// unwrapper reads the stream inside a link's WRAP messages. One may hold several frames, or part of one.
type unwrapper struct{ *link }

func (u unwrapper) Read(buffer []byte) (int, error) {
	for len(u.unwrapped) == 0 {
		message, err := u.receiveSASL()
		if err != nil {
			return 0, err
		}
		if message.GetState() != pb.RPCSasl_WRAP {
			return 0, fmt.Errorf("SASL message %v on a protected connection", message.GetState())
		}
		if u.unwrapped, err = u.layer.Unwrap(message.GetToken()); err != nil {
			return 0, err
		}
	}
	n := copy(buffer, u.unwrapped)
	u.unwrapped = u.unwrapped[n:]
	if len(u.unwrapped) == 0 {
		u.unwrapped = nil // or an idle connection would keep its last message
	}
	return n, nil
}
