package web

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"bobbin/adapters/control"
)

// as asks for a page's content, without its style and script.
func (r *rig) as(user, path string) reply {
	r.t.Helper()
	separator := map[bool]string{true: "&", false: "?"}[strings.Contains(path, "?")]
	got := r.get(path + separator + "user.name=" + user)
	_, got.body, _ = strings.Cut(got.body, "<main")
	return got
}

func TestPagesGuardWhatTellsOfATenantLikeItsLogs(t *testing.T) {
	r := startBusy(t, "jo", restricted)
	alices := map[string]string{
		everyPage["container"]: "note jo", everyPage["application"]: "upload of jo", "/node/caches": "/user/alice/env.tgz", "/node/tags": "0x10000001",
		"/node/container/" + containerOf(1, 99).String(): "It said", "/node/container/" + containerOf(1, 98).String(): "/user/alice/env.tgz",
		"/node/container/" + containerOf(1, 500).String(): "last words", "/node/allContainers": "/user/alice/env.tgz", "/node": "/user/alice/env.tgz",
	}
	admins := map[string]string{
		"/node": "cannot remove", "/node/pool": "cannot remove", everyPage["lease"]: "cannot remove", fmt.Sprint("/node/pool/", alice.UID): "predecessor",
		"/node/caches": "refused jo", "/node/tags": "finance", everyPage["failed"]: "It said", everyPage["stuck"]: "env.tgz",
	}
	for path, secret := range alices {
		r.as("alice", path).want(200, secret)
		r.as("erin", path).want(200, secret)
		r.as("nobody", path).lacks(secret)
	}
	for path, secret := range admins {
		r.as("frank", path).want(200, secret)
		r.as("alice", path).want(200).lacks(secret)
	}
	r.as("nobody", "/node/allContainers?q=env.tgz").want(200, "0 of 1,000")
	r.as("nobody", everyPage["log"]+"?format=raw").want(403)

	unproved := startBusy(t, "jo", func(o *Options, _ *Sources) { o.Authentication.NeedProof = true })
	for _, secrets := range []map[string]string{alices, admins} {
		for path, secret := range secrets {
			unproved.as("alice", path).lacks(secret)
		}
	}
}

func TestFilteredListsHideOtherSubmitters(t *testing.T) {
	r := startBusy(t, "jo", restricted, func(o *Options, _ *Sources) { o.Access.FilterLists = true })
	for _, path := range []string{"/node", "/node/allApplications", "/node/allContainers?sort=-container", "/node/pool", "/node/caches", "/node/tags"} {
		r.as("alice", path).want(200, "alice").lacks("dmitri", "1700000000000_0004")
	}
	r.as("alice", fmt.Sprint("/node/pool/", alice.UID+3)).want(200).lacks("dmitri", "1700000000000_0004")
	r.as("alice", everyPage["failed"]).want(404)
	r.as("nobody", everyPage["application"]).want(404)
}

func TestAListIsFilteredSortedAndCut(t *testing.T) {
	r := startBusy(t, "jo")
	const list = "/node/allContainers"
	r.as("", list+"?q=FAILED+dmitri").want(200, "1 of 1,000", containerOf(4, 99).String())
	r.as("", list+"?q=%3Cb%3E").want(200, "Nothing has the words &#34;&lt;b&gt;&#34;")
	r.as("", list+"?sort=-container&page=2").want(200, "101 to 200 of 1,000", containerOf(9, 1).String(), `href="?page=3&amp;sort=-container"`)
	r.as("", list+"?page=99&sort=nonsense").want(200, "901 to 1,000", containerOf(10, 1).String())
	r.as("", list+"?page=x").want(200, "1 to 100")
}

func TestEveryPageCopesWithAnEmptyNode(t *testing.T) {
	r := start(t)
	r.change(func(report *control.Report) { *report = control.Report{} })
	for path, phrase := range map[string]string{
		"/node/node": noContainers, "/node/allApplications": "No application", "/node/allContainers": noContainers,
		"/node/pool": "no pool", "/node/caches": "Nothing is cached", "/node/tags": "no network tags",
	} {
		r.as("", path).want(200, phrase).lacks("NaN", "%!")
	}
	r.as("", "/node/pool/7").want(404, "not in this node")
	r.as("", "/node/pool/seven").want(400, "not a uid")
	r.as("", "/node/application/nonsense").want(400, "not an application id")
	r.as("", everyPage["container"]).want(404, "does not have")
}

func TestALogIsGivenRawForFollowing(t *testing.T) {
	r := start(t)
	got := r.get(everyPage["log"]+"?format=raw&start=2&end=99").want(200).
		wantHeader("Content-Type", "text/plain; charset=utf-8").wantHeader("X-Log-Size", "10").wantHeader("X-Log-Ended", "false")
	if got.body != "23456789" {
		t.Errorf("the bytes are %q", got.body)
	}
	ended := strings.Replace(everyPage["log"], running, exited, 1)
	r.get(ended+"?format=raw").wantHeader("X-Log-Ended", "true")
	r.get(ended).want(200).lacks(" data-follow>")
	r.get(everyPage["log"] + "?end=5").want(200).lacks(" data-follow>")
	r.get(ended+"?format=html").want(400, "format must be raw")
}

func TestALogInASubdirectoryIsListedAndServed(t *testing.T) {
	r := start(t)
	must(t, os.MkdirAll(r.dir+"/gc/old", 0o755))
	must(t, os.WriteFile(r.dir+"/gc/old/gc.log", []byte("paused"), 0o644))
	routes, pages := "/ws/v1/node/containers/"+running+"/logs", "/node/containerlogs/"+running+"/alice"
	r.get(routes).want(200, "gc/old/gc.log")
	r.get(pages).want(200, pages+"/gc%2Fold%2Fgc.log")
	for _, name := range []string{"/gc/old/gc.log", "/gc%2Fold%2Fgc.log"} {
		r.get(routes+name).want(200, "LogType:gc/old/gc.log", "paused")
		r.get(pages+name).want(200, "paused")
	}
	r.get(routes + "/gc/old").want(404)
	r.get(routes + "/gc%2F..%2Fgc%2Fold%2Fgc.log").want(404)
}
