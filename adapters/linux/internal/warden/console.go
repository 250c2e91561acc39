package warden

import (
	"errors"
	"io"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// stream copies one of a container's outputs to a writer.
type stream struct {
	pipe *os.File
	done chan struct{}
}

// connectConsole replaces the launch's output files with pipes, if there is a console.
func (l *launch) connectConsole() ([]*stream, error) {
	if l.warden.config.Console == nil {
		return nil, nil
	}
	stdout, stderr := l.warden.config.Console(l.Container)
	first, err := l.connect(&l.stdout, stdout)
	if err != nil || stderr == stdout { // one pipe keeps their order
		l.stderr = l.stdout
		return []*stream{first}, err
	}
	second, err := l.connect(&l.stderr, stderr)
	return []*stream{first, second}, err
}

func (l *launch) connect(output **os.File, to io.Writer) (*stream, error) {
	pipe, end, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	*output, l.files = end, append(l.files, end)
	s := &stream{pipe: pipe, done: make(chan struct{})}
	go s.copy(to)
	// Opening /dev/stdout needs the pipe to be the tenant's.
	return s, end.Chown(int(l.actor.as.UID), -1)
}

// copy closes the pipe if the writer fails, so that the container gets SIGPIPE as in a shell's pipeline.
func (s *stream) copy(to io.Writer) {
	defer close(s.done)
	defer s.pipe.Close()
	if _, err := io.Copy(struct{ io.Writer }{to}, struct{ io.Reader }{s.pipe}); !errors.Is(err, os.ErrDeadlineExceeded) {
		return
	}
	if pending, err := unix.IoctlGetInt(int(s.pipe.Fd()), unix.TIOCINQ); err == nil && s.pipe.SetReadDeadline(time.Time{}) == nil {
		_, _ = io.CopyN(to, s.pipe, int64(pending))
	}
}

// finish returns once all that has been written is copied. It does not wait
// for the end of the pipe, which a process that escaped could hold open.
func (s *stream) finish() {
	_ = s.pipe.SetReadDeadline(time.Unix(1, 0))
	<-s.done
}
