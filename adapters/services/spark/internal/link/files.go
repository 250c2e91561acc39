package link

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/sys/unix"
)

const (
	// leastForSendfile is where it gets cheaper than a copy that shares its write with other blocks.
	leastForSendfile = 32 << 10
	// sendfilePiece is what a slow client must take before its time starts again.
	sendfilePiece = 4 << 20
)

// UnreadError means that a file could not be read, and that nothing of its answer has been sent.
type UnreadError struct{ Cause error }

func (e *UnreadError) Error() string { return e.Cause.Error() }

// SendFile sends a header and a range of a file, whose offset it leaves alone.
// After any error but an [UnreadError] the client has been promised bytes that it will not get.
func (l *Link) SendFile(header []byte, file *os.File, offset, size int64) error {
	if l.direct != nil && size >= leastForSendfile {
		if err := l.Send(header); err != nil {
			return err
		}
		return l.sendDirectly(file, offset, offset+size)
	}
	for first := true; first || size > 0; first, header = false, nil {
		room, err := l.room(len(header) + int(min(size, leastForSendfile)))
		if err != nil {
			return err
		}
		n := min(size, int64(len(room)-len(header)))
		if _, err := file.ReadAt(room[copy(room, header):][:n], offset); err != nil && first {
			return &UnreadError{explainEnd(err)}
		} else if err != nil {
			return explainEnd(err)
		}
		l.pending, offset, size = l.pending[:len(l.pending)+len(header)+int(n)], offset+n, size-n
	}
	return nil
}

var errShrunk = errors.New("a file has shrunk while it was being sent")

func explainEnd(err error) error {
	if errors.Is(err, io.EOF) {
		return errShrunk
	}
	return err
}

// limitBacklog keeps the kernel from queueing megabytes that it cannot send yet. What is on its way to the client does not count.
func (l *Link) limitBacklog() {
	const most = 256 << 10
	if l.direct != nil {
		_ = l.direct.Control(func(fd uintptr) { _ = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_NOTSENT_LOWAT, most) })
	}
}

// sendDirectly has what is pending share a packet with the start of the file.
func (l *Link) sendDirectly(file *os.File, offset, end int64) error {
	defer l.release()
	from, unsent := int(file.Fd()), l.pending
	for offset < end {
		l.bePatient()
		stop := min(end, offset+sendfilePiece)
		var fault error
		err := l.direct.Write(func(to uintptr) (done bool) {
			for fault = nil; offset < stop && (fault == nil || errors.Is(fault, unix.EINTR)); {
				var n int
				if len(unsent) > 0 {
					n, fault = unix.SendmsgN(int(to), unsent, nil, nil, unix.MSG_MORE|unix.MSG_NOSIGNAL)
					unsent = unsent[n:]
				} else if n, fault = unix.Sendfile(int(to), from, &offset, int(stop-offset)); n == 0 {
					fault = errShrunk
				}
			}
			return !errors.Is(fault, unix.EAGAIN)
		})
		if err := cmp.Or(err, fault); err != nil {
			return fmt.Errorf("send a file: %w", err)
		}
	}
	return nil
}
