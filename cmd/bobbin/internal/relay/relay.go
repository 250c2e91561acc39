// Package relay stands between the operator's input and output and a command in a container, which gets neither of them.
package relay

import (
	"errors"
	"io"
	"os"
	"os/signal"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"bobbin/adapters/linux"
	"bobbin/adapters/terminal"
)

// Session is one command's.
type Session struct{ signals chan os.Signal }

// New catches the signals that are to be passed on. It comes before the command's start, so that none ends this process alone.
func New() *Session {
	s := &Session{signals: make(chan os.Signal, 4)}
	signal.Notify(s.signals, unix.SIGINT, unix.SIGTERM, unix.SIGHUP, unix.SIGQUIT, unix.SIGWINCH)
	return s
}

func isTerminal(file *os.File) bool {
	_, _, is := terminal.Size(file)
	return is
}

// Terminal returns the size of the one that the command is to get, or nil.
func (*Session) Terminal() *unix.Winsize {
	columns, rows, is := terminal.Size(os.Stdout)
	if !is || !isTerminal(os.Stdin) {
		return nil
	}
	return &unix.Winsize{Col: uint16(columns), Row: uint16(rows)}
}

// Run returns the command's status, once what it has written has been passed on.
func (s *Session) Run(visit *linux.Visit) (int, error) {
	outputs := map[*os.File]io.Writer{}
	if visit.Errors == nil {
		if restore, err := terminal.MakeRaw(os.Stdin); err == nil { // or else it works line by line
			defer restore()
		}
		screen := &terminal.Screen{To: os.Stdout}
		defer screen.Close()
		outputs[visit.Output] = screen
	} else {
		outputs[visit.Output], outputs[visit.Errors] = inertOn(os.Stdout), inertOn(os.Stderr)
	}
	go feed(visit)
	var copying sync.WaitGroup
	for from, to := range outputs {
		copying.Go(func() { pass(to, from) })
	}
	s.forwardSignals(visit)
	signal.Stop(s.signals) // so that a reader who stalls can be escaped
	for from := range outputs {
		_ = from.SetReadDeadline(time.Unix(1, 0)) // what the command has left running may hold it open
	}
	status, err := visit.Wait()
	copying.Wait()
	return status, err
}

func inertOn(file *os.File) io.Writer {
	if isTerminal(file) {
		return &terminal.Display{To: file}
	}
	return file
}

// feed leaves a terminal's keys alone unless the command has one, since they may be for a pager that reads its output.
func feed(visit *linux.Visit) {
	hasTerminal := visit.Errors == nil
	if hasTerminal || !isTerminal(os.Stdin) {
		_, _ = io.Copy(struct{ io.Writer }{visit.Input}, struct{ io.Reader }{os.Stdin}) // it need not read all
	}
	if !hasTerminal {
		visit.Input.Close()
	}
}

// forwardSignals returns once the command has ended.
func (s *Session) forwardSignals(visit *linux.Visit) {
	for ended := visit.Ended(); ; {
		select {
		case <-ended:
			return
		case caught := <-s.signals:
			if caught != unix.SIGWINCH {
				visit.Signal(caught.(unix.Signal))
			} else if size := s.Terminal(); size != nil {
				_ = visit.Resize(size) // which fails only once it has ended
			}
		}
	}
}

// pass copies until the end, or until a deadline and then what has been written by now.
func pass(to io.Writer, from *os.File) {
	const mostPending = 1 << 20
	defer from.Close()
	if _, err := io.Copy(struct{ io.Writer }{to}, struct{ io.Reader }{from}); errors.Is(err, os.ErrDeadlineExceeded) && from.SetReadDeadline(time.Time{}) == nil {
		_, _ = io.Copy(struct{ io.Writer }{to}, io.LimitReader(impatient{from}, mostPending))
	}
}

// impatient ends where a read would wait.
type impatient struct{ file *os.File }

func (i impatient) Read(buffer []byte) (n int, _ error) {
	raw, err := i.file.SyscallConn()
	if err == nil {
		err = raw.Control(func(fd uintptr) { n, _ = unix.Read(int(fd), buffer) })
	}
	if n <= 0 || err != nil {
		return 0, io.EOF
	}
	return n, nil
}
