package trace

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"unicode"
)

// Mermaid writes a sequence diagram of the applications, the ResourceManager, and each node
// and its host. It shows what [Trace.Text] does, with long texts cut short.
// Beyond some 400 entries, whatever draws it needs a higher maxTextSize than Mermaid's default.
func (t *Trace) Mermaid(w io.Writer) error {
	d := diagram{Writer: bufio.NewWriter(w), apps: map[string]string{}, nodes: map[*node]string{}}
	fmt.Fprintln(d, "sequenceDiagram")
	if strings.TrimSpace(t.title) != "" {
		d.statement("title %s", label(t.title))
	}
	d.declare(t)
	for _, r := range t.rows() {
		d.row(r)
	}
	return d.Flush()
}

// diagram calls participants by ids of its own, so that no name can be taken for syntax.
type diagram struct {
	*bufio.Writer
	apps        map[string]string
	nodes       map[*node]string
	first, last string
}

const (
	managerID  = "RM"
	hostSuffix = "H"
	// Faults are tinted rather than filled, to suit light and dark themes.
	faultTint   = "rgba(220, 50, 50, 0.25)"
	labelLength = 80
)

func (d *diagram) declare(t *Trace) {
	for _, e := range t.entries {
		if e.party == partyApplication && d.apps[e.caller] == "" {
			d.apps[e.caller] = fmt.Sprintf("A%d", len(d.apps)+1)
			d.participant(d.apps[e.caller], e.caller)
		}
	}
	d.participant(managerID, "ResourceManager")
	for i, n := range t.sortedNodes() {
		d.nodes[n] = fmt.Sprintf("N%d", i+1)
		d.participant(d.nodes[n], n.name)
		d.participant(d.nodes[n]+hostSuffix, "host of "+n.name)
	}
}

func (d *diagram) participant(id, name string) {
	if d.last = id; d.first == "" {
		d.first = id
	}
	d.statement("participant %s as %s", id, label(name))
}

func (d *diagram) row(r row) {
	place, everyone := managerID, d.first+","+d.last
	if r.node != nil {
		place = d.nodes[r.node]
	}
	at := seconds(r.at) + " "
	switch {
	case r.repeats != "":
		d.note(place, at+r.repeats)
	case r.kind == kindScript:
		d.note(everyone, r.text)
	case r.kind == kindFault:
		d.alarm(place, at+"FAULT "+r.text)
	case r.kind == kindVerdict:
		firstLine, _, _ := strings.Cut(r.text, "\n")
		d.alarm(everyone, at+firstLine)
	default:
		d.step(r.entry, place, at)
	}
}

func (d *diagram) step(e *entry, node, at string) {
	d.arrow(d.idOf(e.party, e), node, e.party == partyHost || e.party == partyManager, e.failed, at+e.headline())
	if paths := e.paths(); len(paths) > 0 {
		d.note(node, convert(paths, func(p path) string { return p.name + " " + p.states })...)
	}
	for _, a := range e.outward() {
		d.arrow(node, d.idOf(a.party, e), a.party == partyApplication, a.failed, a.text)
	}
}

func (d *diagram) idOf(p party, e *entry) string {
	switch {
	case p == partyApplication && e.caller != "":
		return d.apps[e.caller]
	case p == partyManager:
		return managerID
	case p == partyHost:
		return d.nodes[e.node] + hostSuffix
	default:
		return d.nodes[e.node]
	}
}

func (d *diagram) arrow(from, to string, answer, failed bool, text string) {
	shaft, head := "-", ">>"
	if answer {
		shaft = "--"
	}
	if failed {
		head = "x"
	}
	d.statement("%s%s%s%s: %s", from, shaft, head, to, label(text))
}

func (d *diagram) note(over string, lines ...string) {
	d.statement("Note over %s: %s", over, strings.Join(convert(lines, label), "<br/>"))
}

func (d *diagram) alarm(over, text string) {
	d.statement("rect %s", faultTint)
	d.note(over, text)
	d.statement("end")
}

func (d *diagram) statement(format string, args ...any) {
	fmt.Fprintf(d, "    "+format+"\n", args...)
}

// label writes all but harmless characters as Mermaid's numeric entities. Among the rest are those
// that end a statement or begin a comment, a directive, markup or a formula.
func label(text string) string {
	runes := []rune(strings.TrimSpace(text))
	if len(runes) == 0 {
		return "#160;" // a statement must have some text
	}
	if len(runes) > labelLength {
		runes = append(runes[:labelLength-1], '…')
	}
	var out strings.Builder
	for i, r := range runes {
		// Other colons could be read as part of an option or a style.
		plainColon := r == ':' && i+1 < len(runes) && runes[i+1] == ' ' && !strings.HasSuffix(out.String(), "wrap")
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" .,'()-_/=→⇒…", r) || plainColon {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "#%d;", r)
		}
	}
	return out.String()
}
