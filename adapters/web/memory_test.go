package web

import (
	"testing"

	"bobbin/domain"
)

func TestWhatIsRememberedIsGuardedLikeLogs(t *testing.T) {
	r := start(t, restricted)
	pages := r.withPast("carol")
	for path, secrets := range map[string][]string{
		pages["remembered"]:   {"says carol", "no such table", "run-for carol", "WHO=carol", "DB_PASSWORD=&lt;masked&gt;", "300 MiB", "/node/containerlogs/"},
		pages["refused"]:      {"No token of carol"},
		pages["gone"]:         {"says carol", "no such table", "No token of carol"},
		"/node/allContainers": {"says carol", "No token of carol"},
		"/node":               {"says carol", "No token of carol"},
	} {
		for _, reader := range []string{"carol", "viewer", "frank"} {
			r.as(reader, path).want(200, secrets...).lacks("hunter2")
		}
		r.as("alice", path).want(200, "carol").lacks(secrets...)
	}
	r.as("", pages["remembered"]).want(200, ">failed<", `name="user.name"`)
	r.as("alice", "/node/allApplications").want(200, "1 failed", "1 refused", ">gone<")

	r = start(t, restricted, func(o *Options, _ *Sources) { o.Access.FilterLists = true })
	r.withPast("carol")
	for _, path := range []string{"/node", "/node/allContainers", "/node/allApplications", pages["candidates"], pages["gone"], pages["remembered"], "/node/container/20_1_1"} {
		r.as("alice", path).lacks("carol")
	}
	r.as("viewer", pages["candidates"]).want(404, "carol")
}

func TestNoNumberOfSuccessesHidesAFailure(t *testing.T) {
	r := start(t, restricted, func(o *Options, _ *Sources) { o.Access.FilterLists = true })
	r.remember(containerOf(7, 1), "bob", 0, "")
	r.remember(containerOf(8, 2), "carol", 3, "The one failure")
	r.remember(containerOf(8, 3), "carol", domain.ExitKilledByMaster, "It was no longer needed")
	for n := range mostEnded + 50 {
		r.remember(containerOf(8, 4+n), "carol", 0, "")
	}
	const list = "/node/allContainers"
	r.as("root", list).want(200, "Of 1,053 that have ended, this has the latest 1,000").lacks("The one failure")
	r.as("root", list+"?outcome=failed").want(200, "The one failure", exited).lacks(running, ">succeeded<")
	r.as("root", list+"?outcome=none").want(200, running).lacks(exited, "carol")
	r.as("root", list+"?outcome=odd").want(400, "outcome must be")
	r.as("root", list+"?q=bob").want(200, containerOf(7, 1).String())
	r.as("bob", list).want(200, containerOf(7, 1).String()).lacks("that have ended")
	r.as("carol", pagePath(containerOf(8, 1).App().Subject())).want(200, "The one failure", "no longer needed", "1,050 succeeded")
	r.as("carol", "/node").want(200, "The one failure").lacks("no longer needed")
}

func TestAPartOfAnIdLeadsToItsPageOrToTheCandidates(t *testing.T) {
	r := start(t)
	pages := r.withPast("carol")
	r.get("/node/container/20_1_1?q=x").want(307).wantHeader("Location", pages["remembered"]+"?q=x")
	r.get("/node/application/20").want(307).wantHeader("Location", pages["gone"])
	r.as("", "/node/container/1").want(404, "More than one id fits 1", running, pages["remembered"]).lacks(exited)
	r.as("", pagePath(containerOf(20, 9).Subject())).want(404, "does not have", pages["remembered"], pages["refused"]).lacks(running)
}

func TestLogsThatAreNotThereLeadToTheCause(t *testing.T) {
	r := start(t, restricted, func(o *Options, _ *Sources) { o.LogServer = "http://history/logs" })
	launched, aborted := containerOf(7, 1), containerOf(7, 2)
	r.remember(launched, "carol", 3, "It has failed")
	r.remember(aborted, "carol", domain.ExitAborted, "No uid became free.")
	r.as("carol", logsPath(aborted, "carol", "")).want(404, "has no logs, since it was never launched: No uid became free.<", pagePath(aborted.Subject()))
	r.as("bob", logsPath(aborted, "carol", "")).want(307).lacks("No uid")
	r.as("carol", logsPath(launched, "carol", "stderr")).want(307)
	r.as("carol", logsPath(launched, "", "")).want(404, "aggregated or deleted", pagePath(launched.Subject()))
	r.as("", logsPath(launched, "", "")).want(403, `name="user.name"`)
	r.get("/ws/v1/nowhere").want(404, "NotFoundException")
}

func TestAggregatedLogsAreFoundByTheRememberedSubmitter(t *testing.T) {
	r := start(t, restricted, func(_ *Options, s *Sources) { s.Saved = archive{} })
	r.remember(idOf(forgotten), "carol", 3, "It has failed")
	r.get("/ws/v1/node/containers/"+forgotten+"/logs?user.name=bob").want(200, `"AGGREGATED"`)
	r.as("bob", "/node/containerlogs/"+forgotten).want(200, "upload=worker_2", pagePath(idOf(forgotten).Subject()))
	r.as("bob", "/node/containerlogs/"+forgotten+"/carol/a&b?end=3").want(200, "Bytes 0 to 3 of 7", "upload=worker_1&amp;start=3")
}
