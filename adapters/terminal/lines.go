package terminal

import (
	"bytes"
	"fmt"
	"io"
)

const longestLine = 64 << 10

// Lines passes on whole lines, each in one write and with a prefix, so that several sources can share an output.
type Lines struct {
	To     io.Writer
	Prefix string

	partial []byte
}

func (l *Lines) Write(data []byte) (int, error) {
	for line := range bytes.Lines(data) {
		text, whole := bytes.CutSuffix(line, []byte("\n"))
		l.partial = append(l.partial, text...)
		if whole || len(l.partial) >= longestLine {
			if err := l.emit(); err != nil {
				return 0, err
			}
		}
	}
	return len(data), nil
}

// Flush passes on a last line that has no line end.
func (l *Lines) Flush() error {
	if len(l.partial) == 0 {
		return nil
	}
	return l.emit()
}

func (l *Lines) emit() error {
	_, err := fmt.Fprintf(l.To, "%s%s\n", l.Prefix, l.partial)
	l.partial = l.partial[:0]
	return err
}
