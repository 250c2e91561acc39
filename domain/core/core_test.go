package core_test

import (
	"strings"
	"testing"
	"time"

	"bobbin/domain"
	"bobbin/domain/core"
)

// The simulator tests the core's behaviour. These are the inputs that a simulated cluster never makes.

var (
	now   = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	app   = domain.AppID{Cluster: 1, Seq: 1}
	first = domain.ContainerID{Attempt: domain.AttemptID{App: app, Seq: 1}, Seq: 1}
)

func newCore() *core.Core {
	return core.New(domain.Config{LocalDirs: []string{"/local"}, LogDirs: []string{"/logs"}, MaxDiagnostics: 60, Recover: true, BannedUsers: []string{"hdfs"}})
}

func joined() *core.Core {
	core := newCore()
	core.Step(now, domain.Started{})
	core.Step(now, domain.Done{Op: domain.OpRegister, Result: domain.Admission{ManagerID: 9}})
	return core
}

func spec() domain.ContainerSpec {
	source := domain.Source{Scheme: "hdfs", Path: "/job.jar", Type: domain.File}
	return domain.ContainerSpec{
		ID: first, User: "alice", ManagerID: 9, Created: now, Expires: now.Add(time.Minute),
		Resources: []domain.ResourceRequest{{Link: "lib/job.jar", Source: source, Visibility: domain.Public}},
	}
}

func find[E domain.Effect](t *testing.T, effects []domain.Effect) E {
	t.Helper()
	for _, effect := range effects {
		if e, ok := effect.(E); ok {
			return e
		}
	}
	var missing E
	t.Fatalf("no %T among %v", missing, effects)
	return missing
}

func TestAStepKeepsNothingOfTheOneBefore(t *testing.T) {
	c := joined()
	start := domain.StartCalled{Caller: app, Spec: spec()}
	earlier := c.Step(now, start)
	later := c.Step(now, start) // which is refused
	if len(earlier) <= len(later) {
		t.Fatalf("%v is no longer than %v", earlier, later)
	}
	for _, effect := range earlier[len(later):] {
		if effect != nil {
			t.Errorf("%T is still held", effect)
		}
	}
}

func TestABadStartIsRefusedWithItsCause(t *testing.T) {
	type refusal struct {
		reason domain.RefusalReason
		says   string
	}
	invalid := func(says string) refusal { return refusal{domain.RefusedInvalid, says} }
	for want, spoil := range map[refusal]func(*domain.ContainerSpec){
		{domain.RefusedForeign, "the caller's token is for"}: func(s *domain.ContainerSpec) { s.ID.Attempt.App.Seq = 2 },
		{domain.RefusedExpired, "expired at"}:                func(s *domain.ContainerSpec) { s.Expires = now.Add(-time.Second) },
		{domain.RefusedStaleManager, "previous"}:             func(s *domain.ContainerSpec) { s.ManagerID = 8 },
		{domain.RefusedService, "spark_shuffle"}:             func(s *domain.ContainerSpec) { s.Services = []string{"spark_shuffle"} },
		invalid(`"" cannot be a user`):                       func(s *domain.ContainerSpec) { s.User = "" },
		invalid(`"../bob" cannot be a user`):                 func(s *domain.ContainerSpec) { s.User = "../bob" },
		invalid(`"x:0:0" cannot be a user`):                  func(s *domain.ContainerSpec) { s.User = "x:0:0" },
		invalid(`"a\nb" cannot be a user`):                   func(s *domain.ContainerSpec) { s.User = "a\nb" },
		invalid(`"a\xffb" cannot be a user`):                 func(s *domain.ContainerSpec) { s.User = "a\xffb" },
		invalid("banned"):                                    func(s *domain.ContainerSpec) { s.User = "hdfs" },
		invalid("in the year 12030"):                         func(s *domain.ContainerSpec) { s.Expires = now.AddDate(10000, 0, 0) },
		invalid("more than 32000 bytes"):                     func(s *domain.ContainerSpec) { s.Resources[0].Source.Pattern = strings.Repeat("x", 32_000) },
		invalid("the limit is 32000"):                        func(s *domain.ContainerSpec) { s.App = &domain.AppSpec{Viewers: strings.Repeat("x", 32_001)} },
		invalid("no URL"):                                    func(s *domain.ContainerSpec) { s.Resources[0].Source.Path = "" },
		invalid("no type"):                                   func(s *domain.ContainerSpec) { s.Resources[0].Source.Type = "" },
		invalid("no visibility"):                             func(s *domain.ContainerSpec) { s.Resources[0].Visibility = "" },
		invalid("does not end in a file name"):               func(s *domain.ContainerSpec) { s.Resources[0].Source.Path = "/a/.." },
		invalid(`"a/../../b" is not a name inside`):          func(s *domain.ContainerSpec) { s.Resources[0].Link = "a/../../b" },
		invalid(`"/etc/x" is not a name inside`):             func(s *domain.ContainerSpec) { s.Resources[0].Link = "/etc/x" },
	} {
		bad := spec()
		spoil(&bad)
		effects := joined().Step(now, domain.StartCalled{Caller: app, Spec: bad})
		if got := find[domain.Reply](t, effects).Refusal; got == nil || got.Reason != want.reason || !strings.Contains(got.Message, want.says) || len(effects) != 1 {
			t.Errorf("got %v and %d other effects, want only %v", got, len(effects)-1, want)
		}
	}
}

func TestAnotherApplicationCannotReachAContainer(t *testing.T) {
	core, other := joined(), domain.AppID{Cluster: 1, Seq: 2}
	core.Step(now, domain.StartCalled{Caller: app, Spec: spec()})
	sibling := spec()
	sibling.ID.Seq, sibling.User = 2, "mallory"
	for _, call := range []domain.Event{
		domain.StopCalled{Caller: other, Container: first},
		domain.StatusCalled{Caller: other, Container: first},
		domain.SignalCalled{Caller: other, Container: first, Signal: domain.SignalKill},
		domain.StartCalled{Caller: app, Spec: sibling},
	} {
		effects := core.Step(now, call)
		if reply := find[domain.Reply](t, effects); reply.Refusal == nil || reply.Refusal.Reason != domain.RefusedForeign || reply.Status != nil || len(effects) != 1 {
			t.Errorf("%T gives %v", call, effects)
		}
	}
}

func TestLongDiagnosticsKeepTheCauseAndTheEnd(t *testing.T) {
	core, plain := joined(), spec()
	plain.Resources = nil
	core.Step(now, domain.StartCalled{Caller: app, Spec: plain})
	core.Step(now, domain.Done{Op: domain.OpLaunch, Subject: first.Subject()})
	core.Step(now, domain.Done{Op: domain.OpAwait, Subject: first.Subject(), Result: domain.Exit{Code: 3, Stderr: strings.Repeat("é", 500) + "the end."}})
	got := find[domain.Reply](t, core.Step(now, domain.StatusCalled{Caller: app, Container: first})).Status.Outcome
	if want := (domain.Outcome{Status: 3, Diagnostics: "Container exited with a non-zero exit code 3.\nééé" + "the end.", CommandFailed: true}); got != want {
		t.Errorf("got %q", got.Diagnostics)
	}
}

func TestStateThatMakesNoSenseHaltsWithoutAWrite(t *testing.T) {
	running := domain.ContainerRecord{State: domain.ContainerRunning, Spec: new(spec())}
	for want, records := range map[string][]domain.Record{
		"its application has no record": {running},
		"uid 7 is not leased":           {domain.AppRecord{ID: app, State: domain.AppActive, Tenant: domain.Tenant{User: "alice", UID: 7}}},
	} {
		effects := newCore().Step(now, domain.Started{Records: records})
		if halt := find[domain.Halt](t, effects); !strings.Contains(halt.Err, want) || len(effects) != 1 {
			t.Errorf("got %v, want only a halt for %q", effects, want)
		}
	}
}
