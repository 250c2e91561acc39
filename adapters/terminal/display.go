package terminal

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"unicode/utf8"

	"bobbin/domain/inert"

	"golang.org/x/sys/unix"
)

// Codes that every terminal has had since the VT100.
const (
	eraseLine = "\r\x1b[K"
	wrapOff   = "\x1b[?7l"
	wrapOn    = "\x1b[?7h"
)

// Size returns a terminal's, and reports whether the file is one.
func Size(file *os.File) (columns, rows int, ok bool) {
	size, err := unix.IoctlGetWinsize(int(file.Fd()), unix.TIOCGWINSZ)
	if err != nil {
		return 0, 0, false
	}
	if size.Col == 0 || size.Row == 0 { // as on a serial line
		return 80, 24, true
	}
	return int(size.Col), int(size.Row), true
}

// Redraw returns what replaces a terminal's content with as much of a text as fits.
func Redraw(text string, rows int) string {
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	if room := max(rows-1, 1); len(lines) > room {
		lines = append(lines[:room-1], fmt.Sprintf("... and %d more lines", len(lines)-room+1))
	}
	return "\x1b[H" + wrapOff + eraseLine + strings.Join(lines, "\n"+eraseLine) + wrapOn + "\n\x1b[J"
}

// Display shows what is written to it as text, above a line of status. It is safe for concurrent use.
type Display struct {
	To io.Writer
	// Returns lets a carriage return pass, which is safe where no line has a prefix to overwrite.
	Returns bool

	mutex   sync.Mutex
	partial []byte // the start of a character
	status  string
	shown   bool
	midLine bool
}

// Write spells out escape codes, the marks that reverse text, and bytes that are not UTF-8.
func (t *Display) Write(data []byte) (int, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	var text []byte
	rest := append(t.partial, data...) //nolint:gocritic // t.partial is set from it below
	for utf8.FullRune(rest) {
		r, size := utf8.DecodeRune(rest)
		if r == '\r' && (t.Returns || bytes.HasPrefix(rest, []byte("\r\n"))) {
			text = append(text, '\r')
		} else {
			text = append(text, inert.Text(string(rest[:size]))...)
		}
		rest = rest[size:]
	}
	t.partial = append(t.partial[:0], rest...)
	if err := t.show(text); err != nil {
		return 0, err
	}
	return len(data), nil
}

// Status replaces the last line, which must be inert already. An empty one takes it away.
func (t *Display) Status(line string) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if line != t.status {
		t.status = line
		_ = t.show(nil) // the next write fails too
	}
}

func (t *Display) show(text []byte) error {
	if len(text) > 0 {
		t.midLine = text[len(text)-1] != '\n'
	}
	if t.shown {
		text = append([]byte(eraseLine), text...)
	}
	t.shown = t.status != "" && !t.midLine
	if t.shown {
		text = append(text, wrapOff+t.status+wrapOn...)
	}
	if len(text) == 0 {
		return nil
	}
	_, err := t.To.Write(text)
	return err
}
