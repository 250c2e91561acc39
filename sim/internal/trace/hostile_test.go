package trace

import (
	"regexp"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"bobbin/domain"
	"bobbin/domain/inert"
)

const hostile = "%%{init:{}}%%;</script><img src=x onerror=alert(1)><!--\x1b[2J\r\nend\u009b\u202e\u2028\x00\x7f\xff\"`$$x$$&lt;%s#1;"

// hostileTrace has the given text wherever text can come from outside.
func hostileTrace(text string) *Trace {
	trace := New(text)
	trace.Name("", app7.Subject(), text)
	trace.Initial(text, uid1, text)
	trace.Script(0, text)
	trace.Fault(0, text, first.Subject(), text)
	entry := domain.CacheEntry{ID: 1, Name: text, Visibility: domain.Visibility(text)}
	effects := []domain.Effect{
		domain.Changed{Subject: entry.ID.Subject(), Transition: domain.Transition{From: domain.ResourceNew, Trigger: text, To: domain.ResourceFetching}, Detail: text},
		domain.Fetch{Entry: entry},
		domain.Claim{Tenant: domain.Tenant{User: text, UID: 1}},
		domain.SendSignal{Signal: domain.Signal(text)},
		domain.Reply{Refusal: &domain.RefusalError{Reason: domain.RefusalReason(text), Message: text}},
		domain.Reply{Status: &domain.ContainerStatus{Phase: domain.Phase(text)}},
		domain.Halt{Err: text},
	}
	for _, event := range []domain.Event{
		domain.Started{Records: []domain.Record{domain.AppRecord{ID: app7, Tenant: domain.Tenant{User: text}}}},
		domain.StartCalled{Caller: app7, Spec: domain.ContainerSpec{ID: first, User: text}},
		domain.SignalCalled{Caller: app7, Container: first, Signal: domain.Signal(text)},
		domain.Done{Op: domain.Op(text), Err: &domain.CallError{Text: text}},
		domain.Done{Op: domain.OpRegister, Result: domain.Admission{Rejected: true, Message: text}},
		domain.Done{Op: domain.OpHeartbeat, Result: domain.Orders{Action: domain.Action(text), Message: text}},
	} {
		trace.Step(0, text, event, effects)
	}
	trace.Verdict(0, text)
	return trace
}

func TestNoFormatHoldsAControlCharacter(t *testing.T) {
	for format := range formats {
		out := render(t, hostileTrace(hostile), format)
		if i := strings.IndexFunc(out, func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) }); i >= 0 {
			t.Errorf("%s has %q", format, out[i:min(i+20, len(out))])
		}
		if !utf8.ValidString(out) {
			t.Errorf("%s is not UTF-8", format)
		}
	}
}

func TestHostileTextForgesNoLine(t *testing.T) {
	text := render(t, hostileTrace(hostile), "text")
	wantAll(t, text, `<!--\x1b[2J\r\nend\u009b\u202e\u2028\x00\x7f\xff"`)
	if strings.Contains(text, "\nend") {
		t.Errorf("a line begins with a user's text:\n%s", text)
	}
}

func TestHostileTextSurvivesJSON(t *testing.T) {
	doc := decode(t, hostileTrace(hostile))
	if want := inert.Line(hostile); doc.Title != want || doc.Entries[0].Text != want || doc.Nodes[0] != want {
		t.Errorf("got %q, %q and %q, want %q", doc.Title, doc.Entries[0].Text, doc.Nodes[0], want)
	}
}

func TestHostileTextStaysInsideMermaidsLabels(t *testing.T) {
	const (
		id    = `[A-Z0-9]+`
		words = `(?:[\pL\pN .,'()_/=→⇒…-]|: |#\d+;)+`
	)
	statement := regexp.MustCompile(`^    (?:title ` + words + `|participant ` + id + ` as ` + words +
		`|` + id + `--?(?:>>|x)` + id + `: ` + words +
		`|Note over ` + id + `(?:,` + id + `)?: ` + words + `(?:<br/>` + words + `)*|rect rgba\([\d., ]+\)|end)\n$`)
	for _, text := range []string{hostile, "", " ", "wrap: x"} {
		body, _ := strings.CutPrefix(render(t, hostileTrace(text), "mermaid"), "sequenceDiagram\n")
		for line := range strings.Lines(body) {
			if !statement.MatchString(line) || strings.Contains(line, "wrap:") {
				t.Errorf("with %q: %q", text, line)
			}
		}
	}
}

func TestHostileTextAddsNoMarkup(t *testing.T) {
	tame, attacked := render(t, hostileTrace("tame"), "html"), render(t, hostileTrace(hostile), "html")
	if want, got := strings.Count(tame, "<"), strings.Count(attacked, "<"); got != want {
		t.Errorf("the page has %d opening brackets, want %d", got, want)
	}
}
