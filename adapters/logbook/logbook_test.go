package logbook

import (
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"bobbin/domain"
	"bobbin/domain/core"
)

var (
	epoch     = time.Unix(1_700_000_000, 0)
	container = domain.ContainerID{Attempt: domain.AttemptID{App: domain.AppID{Cluster: 1, Seq: 2}, Seq: 1}, Seq: 3}
)

// open returns a logbook, and a function that takes what it has written so far.
func open(level slog.Level) (*Logbook, func() string) {
	var text strings.Builder
	withoutTime := func(_ []string, a slog.Attr) slog.Attr {
		if a.Key == slog.TimeKey {
			return slog.Attr{}
		}
		return a
	}
	return New(slog.New(slog.NewTextHandler(&text, &slog.HandlerOptions{Level: level, ReplaceAttr: withoutTime}))), func() string {
		defer text.Reset()
		return strings.TrimSuffix(text.String(), "\n")
	}
}

func TestAnOutageIsMentionedAtOnceThenRarely(t *testing.T) {
	const complaint = `level=WARN msg="cannot reach the ResourceManager; retrying" cause=refused`
	l, written := open(slog.LevelInfo)
	for _, step := range []struct {
		second int
		event  domain.Event
		want   string
	}{
		{0, domain.Done{Op: domain.OpRegister, Err: &domain.CallError{Text: "refused"}}, complaint},
		{29, domain.Done{Op: domain.OpRegister, Err: &domain.CallError{Text: "reset"}}, ""},
		{30, domain.Done{Op: domain.OpRegister, Err: &domain.CallError{Text: "refused"}}, complaint},
		{31, domain.Done{Op: domain.OpRegister}, `level=INFO msg="the ResourceManager answers again"`},
		{32, domain.Done{Op: domain.OpHeartbeat}, ""},
		{33, domain.Done{Op: domain.OpHeartbeat, Err: &domain.CallError{Text: "refused"}}, complaint},
	} {
		l.Observe(epoch.Add(time.Duration(step.second)*time.Second), step.event, nil)
		if got := written(); got != step.want {
			t.Errorf("at second %d it wrote %q, want %q", step.second, got, step.want)
		}
	}
}

func TestARefusedStartIsLoggedWithWhoseItWas(t *testing.T) {
	l, written := open(slog.LevelInfo)
	l.Refused(domain.RefusedStart{Container: container, User: "eve\n", Refusal: domain.RefusalError{Reason: domain.RefusedExpired, Message: "too late"}})
	const want = `level=WARN msg="start refused" id=container_1_0002_01_000003 application=application_1_0002 user="eve\n" reason=expired cause="too late"`
	if got := written(); got != want {
		t.Error(got)
	}
}

func TestEachStepIsLoggedAtItsLevel(t *testing.T) {
	id := "id=" + container.String()
	for _, c := range []struct {
		event  domain.Event
		effect domain.Effect
		want   string
	}{
		{domain.Done{Op: domain.OpLaunch, Subject: container.Subject(), Err: &domain.CallError{Text: "full"}}, nil, `level=WARN msg="launch failed" ` + id + " cause=full"},
		{domain.Done{Op: domain.OpLaunch, Subject: container.Subject()}, nil, ""},
		{domain.Done{Op: domain.OpAwait, Subject: container.Subject(), Err: &domain.CallError{Text: "lost"}}, nil, `level=WARN msg="await failed" ` + id + " cause=lost"},
		{
			domain.TimerFired{}, domain.Changed{Subject: container.Subject(), Transition: domain.Transition{Trigger: "accept", To: domain.ContainerWaiting}, Detail: "eve\nlevel=ERROR"},
			`level=INFO msg="container accept" ` + id + ` state=waiting detail="eve\nlevel=ERROR"`,
		},
		{
			domain.TimerFired{}, domain.Changed{Subject: container.Subject(), Transition: domain.Transition{Trigger: "launch", To: domain.ContainerLaunching}},
			`level=DEBUG msg="container launch" ` + id + " state=launching",
		},
	} {
		for _, level := range []slog.Level{slog.LevelDebug, slog.LevelInfo} {
			l, written := open(level)
			l.Observe(epoch, c.event, []domain.Effect{c.effect})
			want := c.want
			if level > slog.LevelDebug && strings.HasPrefix(want, "level=DEBUG") {
				want = ""
			}
			if got := written(); got != want {
				t.Errorf("at %v, %+v with %+v gave %q, want %q", level, c.event, c.effect, got, want)
			}
		}
	}
}

func TestMilestonesAreTriggersOfTheCore(t *testing.T) {
	declared := map[domain.Kind][]string{}
	for _, lifecycle := range core.Lifecycles() {
		for _, transition := range lifecycle.Transitions {
			declared[lifecycle.Kind] = append(declared[lifecycle.Kind], transition.Trigger)
		}
	}
	for kind, triggers := range milestones {
		for _, trigger := range triggers {
			if !slices.Contains(declared[kind], trigger) {
				t.Errorf("the lifecycle %q has no trigger %q", kind, trigger)
			}
		}
	}
}
