package trace

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"bobbin/domain"
	"bobbin/ports"
)

// inspectDomain visits the source of package domain, since a program cannot list a package's types.
func inspectDomain(t *testing.T, visit func(ast.Node)) {
	t.Helper()
	files, err := filepath.Glob("../../../domain/*.go")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range files {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			visit(node)
		}
	}
}

// embeds takes the seals of calls for that of effects.
func embeds(field ast.Expr, seal string) bool {
	if generic, is := field.(*ast.IndexExpr); is {
		field = generic.X
	}
	return isIdent(field, seal) || seal == "isEffect" && (isIdent(field, "tells") || isIdent(field, "asks"))
}

func isIdent(expr ast.Expr, name string) bool {
	ident, ok := expr.(*ast.Ident)
	return ok && ident.Name == name
}

// wantSamplesOf requires a sample of each type that embeds the seal.
func wantSamplesOf[T any](t *testing.T, seal string, samples map[string]T, exempt ...string) {
	t.Helper()
	sampled := exempt
	for _, sample := range samples {
		sampled = append(sampled, typeName(sample))
	}
	found := false
	inspectDomain(t, func(node ast.Node) {
		spec, ok := node.(*ast.TypeSpec)
		if !ok || !spec.Name.IsExported() {
			return
		}
		body, ok := spec.Type.(*ast.StructType)
		if ok && slices.ContainsFunc(body.Fields.List, func(f *ast.Field) bool { return embeds(f.Type, seal) }) {
			if found = true; !slices.Contains(sampled, spec.Name.Name) {
				t.Errorf("domain.%s needs its wording in this package, and a sample in this test", spec.Name.Name)
			}
		}
	})
	if !found {
		t.Errorf("no type in package domain embeds %s", seal)
	}
}

func TestEveryEventHasItsWording(t *testing.T) {
	both := []domain.ContainerID{first, second}
	samples := map[string]domain.Event{
		"the node starts with 1 record":             domain.Started{Records: []domain.Record{domain.NodeRecord{}}},
		"the node is asked to stop":                 domain.StopRequested{},
		"the store can be written again":            domain.StoreStalled{},
		"app7 starts app7.1 as alice":               domain.StartCalled{Caller: app7, Spec: domain.ContainerSpec{ID: first, User: "alice"}},
		"app7 stops app7.1":                         domain.StopCalled{Caller: app7, Container: first},
		"app7 asks about app7.1":                    domain.StatusCalled{Caller: app7, Container: first},
		"app7 signals app7.1 with QUIT":             domain.SignalCalled{Caller: app7, Container: first, Signal: domain.SignalQuit},
		"app7 updates app7.1 to 512 MB":             domain.UpdateCalled{Caller: app7, Update: domain.ContainerUpdate{ID: first, Capacity: domain.Capacity{MemoryMB: 512}}},
		"app7 asks to restart app7.1":               domain.ReviseCalled{Caller: app7, Revision: domain.Revision{Container: first, Kind: domain.Restart}},
		"probe1 answers: ERROR":                     domain.Done{Op: domain.OpRunScript, Subject: domain.ProbeNumber(1).Subject(), Result: domain.ScriptResult{Output: "ERROR"}},
		"app7 enrols with spark":                    domain.EnrolCalled{Entry: domain.ServiceEntry{App: app7, Service: "spark"}},
		"uid1 wakes":                                domain.TimerFired{Timer: domain.Timer{Subject: uid1}},
		"uid1 is scrubbed":                          domain.Done{Op: domain.OpScrub, Subject: uid1},
		"cannot scrub uid1: busy":                   domain.Done{Op: domain.OpScrub, Subject: uid1, Err: &domain.CallError{Text: "busy"}},
		"polish uid1 is done":                       domain.Done{Op: "polish", Subject: uid1},
		"resource_1 is fetched (1.5 KiB)":           domain.Done{Op: domain.OpFetch, Subject: domain.ResourceID(1).Subject(), Result: domain.Download{Bytes: 1536}},
		"resource_1 is fetched (8 EiB)":             domain.Done{Op: domain.OpFetch, Subject: domain.ResourceID(1).Subject(), Result: domain.Download{Bytes: 1<<63 - 1}},
		"resource_1 is in the shared cache":         domain.Done{Op: domain.OpPublish, Subject: domain.ResourceID(1).Subject()},
		"app7's logs are uploaded (2 files)":        domain.Done{Op: domain.OpAggregateLogs, Subject: app7.Subject(), Result: domain.SavedLogs{Files: 2}},
		"disk2 is weighed (0 B free)":               domain.Done{Op: domain.OpWeigh, Subject: domain.DiskNumber(2).Subject(), Result: domain.Weighing{}},
		"disk2 is checked (1 KiB free)":             domain.Done{Op: domain.OpCheckDisk, Subject: domain.DiskNumber(2).Subject(), Result: domain.Space{FreeBytes: 1024}},
		"cannot launch app7.1: it lacks resource_1": domain.Done{Op: domain.OpLaunch, Subject: first.Subject(), Err: &domain.CallError{Kind: domain.Missing, Text: "gone", Resources: []domain.ResourceID{1}}},
		"cannot read the tags: no comma":            domain.Done{Op: domain.OpWatchTags, Result: domain.TagFile{Problem: "no comma"}},
		"app7.1's groups are found: a, b":           domain.Done{Op: domain.OpLookUpGroups, Subject: first.Subject(), Result: []string{"a", "b"}},
		"the containers are measured":               domain.Done{Op: domain.OpMeasure},
		"app7.1 exits with 3":                       domain.Done{Op: domain.OpAwait, Subject: first.Subject(), Result: domain.Exit{Code: 3}},
		"app7.1 exits without a code":               domain.Done{Op: domain.OpAwait, Subject: first.Subject(), Result: domain.Exit{Lost: true}},
		"RM admits the node":                        domain.Done{Op: domain.OpRegister},
		"RM rejects the node: excluded":             domain.Done{Op: domain.OpRegister, Result: domain.Admission{Rejected: true, Message: "excluded"}},
		"cannot heartbeat: refused":                 domain.Done{Op: domain.OpHeartbeat, Err: &domain.CallError{Text: "refused"}},
		"RM says resync: who?":                      domain.Done{Op: domain.OpHeartbeat, Result: domain.Orders{Action: domain.ActionResync, Message: "who?"}},
		"RM says offer 512 MB and 2 vcores":         domain.Done{Op: domain.OpHeartbeat, Result: domain.Orders{Capacity: &domain.Capacity{MemoryMB: 512, VCores: 2}}},
		"RM says kill app7.1, app7.2; finish app7":  domain.Done{Op: domain.OpHeartbeat, Result: domain.Orders{Kill: both, Finish: []domain.AppID{app7}}},
	}
	wantSamplesOf(t, "isEvent", samples)
	for want, event := range samples {
		if got := New("").node("n1").wordEvent(event).text; got != want || got == typeName(event) {
			t.Errorf("%T reads %q, want %q", event, got, want)
		}
	}
}

func TestEveryEffectHasItsWording(t *testing.T) {
	alice := domain.Tenant{User: "alice", UID: 1}
	placement := domain.Placement{Container: first, Tenant: alice}
	statuses := []domain.ContainerStatus{
		{ID: first, Phase: domain.PhaseRunning},
		{ID: second, Phase: domain.PhaseComplete, Outcome: domain.Outcome{Status: domain.ExitAborted}},
	}
	samples := map[string]domain.Effect{
		"save n1":                              domain.Save{Record: domain.NodeRecord{}},
		"erase uid1":                           domain.Erase{Subject: uid1},
		"keep launch context 2":                domain.KeepLaunch{Handle: 2},
		"drop launch context 2":                domain.DropLaunch{Handle: 2},
		"wake uid1 in 1s":                      domain.SetTimer{After: time.Second, Timer: domain.Timer{Subject: uid1}},
		"reply ok":                             domain.Reply{},
		"reply that app7.1 is running":         domain.Reply{Status: &statuses[0]},
		"refuse (expired): too late":           domain.Reply{Refusal: &domain.RefusalError{Reason: domain.RefusedExpired, Message: "too late"}},
		"claim uid1 for alice":                 domain.Claim{Tenant: alice},
		"scrub uid1":                           domain.Scrub{UID: 1},
		"fetch resource_1 (public)":            domain.Fetch{Entry: domain.CacheEntry{ID: 1, Visibility: domain.Public}},
		"cancel the fetch of resource_1":       domain.Cancel{Op: domain.OpFetch, Subject: domain.ResourceID(1).Subject()},
		"upload resource_1":                    domain.Publish{Entry: domain.CacheEntry{ID: 1}},
		"cancel the upload of resource_1":      domain.Cancel{Op: domain.OpPublish, Subject: domain.ResourceID(1).Subject()},
		"drop resource_1's original":           domain.DropOriginal{Entry: domain.CacheEntry{ID: 1}},
		"weigh disk2":                          domain.Weigh{Number: 2},
		"check disk2":                          domain.CheckDisk{Number: 2},
		"ask probe1 (the warden)":              domain.CheckHost{Number: 1},
		"ask probe2 (/bin/check)":              domain.RunScript{Number: 2, Script: domain.Script{Path: "/bin/check"}},
		"resize app7.1 to 0 MB, opportunistic": domain.Resize{Placement: placement, Opportunistic: true},
		"link resources into app7.1":           domain.LinkResources{Placement: placement},
		"reset app7.1":                         domain.ResetContainer{Placement: placement},
		"read the tags":                        domain.WatchTags{},
		"look up app7.1's groups":              domain.LookUpGroups{Container: first},
		"measure the containers":               domain.Measure{},
		"remove resource_1":                    domain.RemoveResource{Entry: domain.CacheEntry{ID: 1}},
		"launch app7.1 as uid1":                domain.Launch{Placement: placement},
		"await app7.1":                         domain.Await{Placement: placement},
		"signal app7.1 with KILL":              domain.SendSignal{Placement: placement, Signal: domain.SignalKill},
		"remove app7.1's files":                domain.RemoveContainer{Placement: placement},
		"thin app7's files":                    domain.ThinApp{App: app7},
		"remove app7's files":                  domain.RemoveApp{App: app7},
		"hand over app7's files":               domain.HandOverApp{App: app7},
		"remove app7's kept files":             domain.RemoveKeptApp{App: app7},
		"hand over app7's logs":                domain.HandOverLogs{App: app7},
		"upload app7's logs (rolling)":         domain.AggregateLogs{App: app7},
		"cancel the launch of app7.1":          domain.Cancel{Op: domain.OpLaunch, Subject: first.Subject()},
		"cancel the upload of app7's logs":     domain.Cancel{Op: domain.OpAggregateLogs, Subject: app7.Subject()},
		"remove app7's logs":                   domain.RemoveLogs{App: app7},
		"register: app7.1 is running":          domain.Register{Registration: domain.Registration{Containers: statuses[:1]}},
		"heartbeat: app7.2 ended with -100":    domain.Heartbeat{Report: domain.Report{Containers: statuses}},
		"unregister":                           domain.Unregister{},
		"halt: no disk":                        domain.Halt{Err: "no disk"},
	}
	wantSamplesOf(t, "isEffect", samples, "Changed")
	for want, effect := range samples {
		if got := New("").node("n1").wordEffect(effect).text; got != want || got == typeName(effect) {
			t.Errorf("%T reads %q, want %q", effect, got, want)
		}
	}
}

func TestEveryRecordTellsItsState(t *testing.T) {
	samples := map[string]domain.Record{
		"":         domain.NodeRecord{},
		"enrolled": domain.EntryRecord{},
		"active":   domain.AppRecord{State: domain.AppActive},
		"running":  domain.ContainerRecord{State: domain.ContainerRunning, Spec: &domain.ContainerSpec{}},
		"retired":  domain.RetiredRecord{},
		"leased":   domain.LeaseRecord{State: domain.LeaseLeased},
		"ready":    domain.ResourceRecord{State: domain.ResourceReady},
	}
	wantSamplesOf(t, "isRecord", samples)
	for want, record := range samples {
		if got := storedState(record); got != want {
			t.Errorf("%T is %q, want %q", record, got, want)
		}
	}
}

func TestEveryCallHasItsWording(t *testing.T) {
	for _, route := range ports.Routes {
		if calls[route.Call.Op()] == (callWords{}) {
			t.Errorf("%s has no wording", route.Call.Op())
		}
	}
}

type (
	novelEvent  struct{ domain.StopRequested }
	novelEffect struct{ domain.Halt }
)

func TestUnknownTypesAreShownByName(t *testing.T) {
	trace := New("")
	step(trace, novelEvent{}, novelEffect{})
	for format := range formats {
		wantAll(t, render(t, trace, format), "novelEvent", "novelEffect")
	}
}
