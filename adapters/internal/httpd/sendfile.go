package httpd

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// SendFile has the kernel add a range of a file to an answer that has a Content-Length and no TLS.
// Unlike io.Copy it leaves the file's offset alone, so that requests can share a descriptor.
func SendFile(w http.ResponseWriter, file *os.File, offset, length int64) error {
	const piece = 4 << 20 // which a slow client must take before its time starts again
	err := http.NewResponseController(w).Flush()
	for end := offset + length; err == nil && offset < end; offset += piece {
		Patient(w)
		var sent int64
		want := min(piece, end-offset)
		if sent, err = io.Copy(w, fileRange{io.NewSectionReader(file, offset, want)}); err == nil && sent < want {
			err = io.ErrUnexpectedEOF
		}
	}
	return err
}

// fileRange is a section of an [os.File], which net/http hands on to the connection unread.
type fileRange struct{ *io.SectionReader }

func (c *conn) ReadFrom(source io.Reader) (int64, error) {
	section, isFile := source.(fileRange)
	socket, isSocket := c.Conn.(syscall.Conn)
	if !isFile || !isSocket {
		return io.Copy(c.Conn, source)
	}
	raw, err := socket.SyscallConn()
	if err != nil {
		return 0, err
	}
	file, start, length := section.Outer()
	from, offset := int(file.(*os.File).Fd()), start
	var fault error
	err = raw.Write(func(to uintptr) (done bool) {
		for n := 1; offset < start+length && (n > 0 || errors.Is(fault, unix.EINTR)); {
			n, fault = unix.Sendfile(int(to), from, &offset, int(start+length-offset))
		}
		return !errors.Is(fault, unix.EAGAIN)
	})
	return offset - start, cmp.Or(err, os.NewSyscallError("sendfile", fault))
}

// Cork holds back packets that are not full, until the function that it returns is called.
func Cork(r *http.Request) (uncork func()) {
	set := func(on int) {
		if socket, is := connOf(r).Conn.(syscall.Conn); is {
			if raw, err := socket.SyscallConn(); err == nil {
				_ = raw.Control(func(fd uintptr) { _ = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_CORK, on) }) // it is only for speed
			}
		}
	}
	set(1)
	return func() { set(0) }
}
