package trace

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
)

// Widths are fixed where they can be, so that a small change to a run makes a small diff.
const (
	timeWidth  = 8
	eventWidth = 34
	widestName = 10  // a longer one moves only its own line
	lineWidth  = 120 // only actions are wrapped to it
)

// The marks between the time and the text.
const (
	markStep    = " "
	markScript  = ">"
	markFault   = "!"
	markRepeats = "↻"
	markVerdict = "✗"
)

// Text writes the trace for people to read: each event on the left, and its transitions and actions on the right.
// It leaves out writes and the setting of timers, and folds repeats.
func (t *Trace) Text(w io.Writer) error {
	p := t.newTextPrinter(w)
	fmt.Fprintf(p, "# %s\n", t.title)
	p.initialStates(t.subjects)
	rows := t.rows()
	for i, r := range rows {
		if i == 0 || beginsParagraph(rows[i-1], r) {
			fmt.Fprintln(p)
		}
		p.row(r)
	}
	if len(t.lines) == 0 { // a recording, whose reader will look the ids up in other logs
		p.ids(t.subjects)
	}
	return p.Flush()
}

// beginsParagraph keeps a line of the scenario with the fault that the line before it made.
func beginsParagraph(previous, r row) bool {
	return r.kind == kindVerdict || r.kind == kindScript && (previous.kind == kindStep || previous.at != r.at)
}

type textPrinter struct {
	*bufio.Writer
	timeWidth, nameWidth int
	nodeWidth            int // zero if there is one node
}

func (t *Trace) newTextPrinter(w io.Writer) textPrinter {
	p := textPrinter{Writer: bufio.NewWriter(w), timeWidth: timeWidth}
	if count := len(t.entries); count > 0 {
		p.timeWidth = max(timeWidth, len(seconds(t.entries[count-1].at)))
	}
	for _, s := range t.subjects {
		if width := utf8.RuneCountInString(s.name); width <= widestName {
			p.nameWidth = max(p.nameWidth, width)
		}
	}
	if len(t.nodes) > 1 {
		for _, n := range t.nodes {
			p.nodeWidth = max(p.nodeWidth, utf8.RuneCountInString(n.name))
		}
	}
	return p
}

func (p textPrinter) row(r row) {
	margin := fmt.Sprintf("%*s %s", p.timeWidth, seconds(r.at), p.nodeColumn(r.node))
	blank := strings.Repeat(" ", utf8.RuneCountInString(margin))
	switch {
	case r.repeats != "":
		p.line(margin, markRepeats, r.repeats)
	case r.kind == kindScript:
		p.line(margin, markScript, r.text)
	case r.kind == kindFault:
		p.line(margin, markFault, "FAULT "+r.text)
	case r.kind == kindVerdict:
		for line := range strings.SplitSeq(r.text, "\n") {
			p.line(margin, markVerdict, line)
			margin = blank
		}
	default:
		left, right := r.headline(), p.consequences(r.entry, lineWidth-len(blank)-eventWidth-4)
		if len(right) == 0 || utf8.RuneCountInString(left) > eventWidth {
			p.line(margin, markStep, left)
			margin, left = blank, ""
		}
		for _, line := range right {
			p.line(margin, markStep, fmt.Sprintf("%-*s  %s", eventWidth, left, line))
			margin, left = blank, ""
		}
	}
}

func (p textPrinter) line(margin, mark, text string) {
	fmt.Fprintln(p, strings.TrimRight(margin+mark+" "+text, " "))
}

func (p textPrinter) nodeColumn(n *node) string {
	if p.nodeWidth == 0 {
		return ""
	}
	name := ""
	if n != nil {
		name = n.name
	}
	return fmt.Sprintf("%-*s ", p.nodeWidth, name)
}

// consequences returns a line for each subject that changed, then the actions, as many to a line as fit.
func (p textPrinter) consequences(e *entry, width int) []string {
	var lines []string
	for _, path := range e.paths() {
		lines = append(lines, fmt.Sprintf("%-*s %s", p.nameWidth, path.name, path.states))
	}
	for i, a := range e.outward() {
		if last := len(lines) - 1; i > 0 && utf8.RuneCountInString(lines[last]+"; "+a.text) <= width {
			lines[last] += "; " + a.text
		} else {
			lines = append(lines, "⇒ "+a.text)
		}
	}
	return lines
}

func (p textPrinter) initialStates(subjects []*subject) {
	var table [][2]string
	for _, s := range subjects {
		if s.initial != "" {
			table = append(table, [2]string{p.nodeColumn(s.node) + s.name, s.initial})
		}
	}
	p.table("At the start", table)
}

func (p textPrinter) ids(subjects []*subject) {
	var table [][2]string
	for _, s := range subjects {
		_, app := s.id.App()
		if _, container := s.id.Container(); app || container {
			table = append(table, [2]string{p.nodeColumn(s.node) + s.name, s.id.String()})
		}
	}
	p.table("Names", table)
}

func (p textPrinter) table(heading string, rows [][2]string) {
	if len(rows) == 0 {
		return
	}
	width := 0
	for _, r := range rows {
		width = max(width, utf8.RuneCountInString(r[0]))
	}
	fmt.Fprintf(p, "\n%s:\n", heading)
	for _, r := range rows {
		fmt.Fprintf(p, "  %-*s  %s\n", width, r[0], r[1])
	}
}
