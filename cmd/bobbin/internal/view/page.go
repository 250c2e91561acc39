// Package view shows an operator what a node holds and has held. Each view is text for people, and JSON for scripts.
package view

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"
	"golang.org/x/text/width"

	"bobbin/adapters/terminal"
	"bobbin/domain/inert"
)

// View is one command's answer.
type View interface{ render(p *page) }

// Text writes a view with aligned tables, and its times in the local zone.
func Text(w io.Writer, v View) error {
	var p page
	v.render(&p)
	_, err := io.WriteString(w, p.text.String())
	return err
}

// JSON writes a view or a report, and escapes all that could act on a terminal.
func JSON(w io.Writer, v any) error {
	encoder := json.NewEncoder(terminal.JSON{To: w})
	encoder.SetIndent("", "  ")
	return encoder.Encode(v)
}

// JSONLine is [JSON] on one line.
func JSONLine(w io.Writer, v View) error { return json.NewEncoder(terminal.JSON{To: w}).Encode(v) }

// page takes text only through methods that make it inert, so no view can forget to.
type page struct{ text strings.Builder }

func (p *page) line(format string, args ...any) {
	p.text.WriteString(inert.Line(fmt.Sprintf(format, args...)) + "\n")
}

// section adds a table after a blank line, unless it has no rows. Its headings are separated by commas.
func (p *page) section(headings string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	if p.text.Len() > 0 {
		p.line("")
	}
	p.table(append([][]string{strings.Split(headings, ",")}, rows...))
}

// block adds lines of text under a title, unless there are none. They are indented, so none can pass for the page's own.
func (p *page) block(title string, lines ...string) {
	if text := strings.Join(lines, "\n"); text != "" {
		p.text.WriteString("\n" + title + "\n")
		for line := range strings.SplitSeq(inert.Text(text), "\n") {
			p.text.WriteString(strings.TrimRight("  "+line, " ") + "\n")
		}
	}
}

func (p *page) table(rows [][]string) {
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], columns(inert.Line(cell)))
		}
	}
	for _, row := range rows {
		line := ""
		for i, cell := range row {
			line += cell + strings.Repeat(" ", widths[i]-columns(inert.Line(cell))+2)
		}
		p.line("%s", strings.TrimRight(line, " "))
	}
}

func columns(text string) (n int) {
	for _, r := range text {
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			n += 2
		} else if !unicode.Is(unicode.Mn, r) {
			n++
		}
	}
	return n
}

func stamp(t time.Time) string { return t.Local().Format("2006-01-02 15:04:05 MST") }

func fineStamp(t time.Time) string { return t.Local().Format("2006-01-02 15:04:05.000 MST") }

func age(since, now time.Time) string { return max(now.Sub(since), 0).Round(time.Second).String() }

func size(bytes int64) string { return humanize.IBytes(uint64(max(bytes, 0))) }

// each never returns nil, which JSON would show as null.
func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
