// Package wire carries calls between Bobbin's own processes, over a socket pair
// that has no address. A message may bring one open file with it.
package wire

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

const (
	// maxMessage is above the largest start that the RPC server accepts.
	maxMessage = 64 << 20
	// usualMessage bounds the buffers that are kept for the next one.
	usualMessage = 1 << 20
	// newStream is a bit in a frame's length. It says that gob's definitions of types start afresh.
	newStream = 1 << 31
)

// errUnsendable fails one call, and leaves the connection as it was.
var errUnsendable = errors.New("the message cannot be sent")

// Pair returns the two ends of a connection.
func Pair() (near, far *os.File, err error) {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	return os.NewFile(uintptr(ends[0]), "socket"), os.NewFile(uintptr(ends[1]), "socket"), nil
}

// message is a request, the cancellation of one, or an answer.
type message[Body any] struct {
	ID     uint64
	Cancel bool
	// GivenUp marks a request whose context had already ended. A cancellation that followed it could lose the race with the work.
	GivenUp bool
	Err     string
	Body    Body
}

// conn frames a gob stream, which unlike JSON leaves the bytes of a file name alone.
type conn struct {
	socket *net.UnixConn

	sending sync.Mutex
	out     bytes.Buffer
	encoder *gob.Encoder // nil before a new stream

	in      bytes.Buffer
	decoder *gob.Decoder
}

// newConn takes over the file.
func newConn(file *os.File) (*conn, error) {
	defer file.Close()
	socket, err := net.FileConn(file)
	if err != nil {
		return nil, err
	}
	c := &conn{socket: socket.(*net.UnixConn)}
	c.decoder = gob.NewDecoder(&c.in)
	return c, nil
}

func (c *conn) send(m any, file *os.File) error {
	c.sending.Lock()
	defer c.sending.Unlock()
	defer func() {
		if c.out.Cap() > usualMessage { // the encoder has a copy too
			c.out, c.encoder = bytes.Buffer{}, nil
		}
	}()
	frame, err := c.encode(m)
	if err != nil {
		c.encoder = nil // it takes the types that it has just defined for sent
		return fmt.Errorf("%w: %w", errUnsendable, err)
	}
	var rights []byte
	if file != nil {
		rights = unix.UnixRights(int(file.Fd()))
	}
	sent, _, err := c.socket.WriteMsgUnix(frame, rights, nil)
	if err == nil && sent < len(frame) {
		_, err = c.socket.Write(frame[sent:])
	}
	return err
}

func (c *conn) encode(m any) ([]byte, error) {
	var flags uint32
	if c.encoder == nil {
		c.encoder, flags = gob.NewEncoder(&c.out), newStream
	}
	c.out.Reset()
	c.out.Write(make([]byte, 4))
	if err := c.encoder.Encode(m); err != nil {
		return nil, err
	}
	frame := c.out.Bytes()
	binary.BigEndian.PutUint32(frame, flags|uint32(len(frame)-4))
	return frame, checkSize(len(frame) - 4)
}

func checkSize(size int) error {
	if size > maxMessage {
		return fmt.Errorf("%d bytes are over the limit of %d for a message", size, maxMessage)
	}
	return nil
}

func (c *conn) receive(m any) (*os.File, error) {
	var header [4]byte
	control := make([]byte, unix.CmsgSpace(4))
	got, controlSize, _, _, err := c.socket.ReadMsgUnix(header[:], control)
	if err != nil {
		return nil, err
	}
	file := fileIn(control[:controlSize])
	if _, err = io.ReadFull(c.socket, header[got:]); err == nil {
		err = c.decode(binary.BigEndian.Uint32(header[:]), m)
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

func (c *conn) decode(header uint32, m any) error {
	size := int(header &^ newStream)
	if err := checkSize(size); err != nil {
		return err
	}
	if header&newStream != 0 {
		c.decoder = gob.NewDecoder(&c.in)
	}
	c.in.Reset()
	if c.in.Cap() > usualMessage {
		c.in = bytes.Buffer{}
	}
	if _, err := io.CopyN(&c.in, c.socket, int64(size)); err != nil {
		return err
	}
	return c.decoder.Decode(m)
}

// fileIn returns the first descriptor that came, and closes any others.
func fileIn(control []byte) (first *os.File) {
	messages, _ := unix.ParseSocketControlMessage(control)
	for _, m := range messages {
		descriptors, _ := unix.ParseUnixRights(&m)
		for _, fd := range descriptors {
			if first == nil {
				first = os.NewFile(uintptr(fd), "received")
			} else {
				_ = unix.Close(fd)
			}
		}
	}
	return first
}

// ErrLost is the error of a call whose other process has gone.
var ErrLost = errors.New("the connection was lost")
