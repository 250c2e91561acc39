package siteconf

import (
	"fmt"
	"strings"
)

// position is a line of a file.
type position struct {
	file string
	line int
}

// positionAfter returns where the text that follows prefix begins.
func positionAfter(file, prefix string) position {
	return position{file: file, line: 1 + strings.Count(prefix, "\n")}
}

func (p position) String() string { return fmt.Sprintf("%s:%d", p.file, p.line) }

func (p position) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", p, fmt.Errorf(format, args...))
}
