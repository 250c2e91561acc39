package spark

import (
	"os"
	"strings"
	"testing"
)

func TestAnExecutorCanNameOnlyItsApplicationsDirectories(t *testing.T) {
	r := start(t, 64)
	c, own := r.dial(), r.appDir(open)
	for _, dir := range []string{
		"", "/", "/etc", own, own + "/..", own + "/a/b", own + "/a\x00", own + "/\xff", strings.TrimPrefix(own, "/") + "/a", "/other" + own + "/a",
		own + "/../" + guarded + "/a", r.appDir(guarded) + "/a", r.disk + "/usercache/alice/filecache/" + open + "/a", "/usercache/alice/appcache/" + open + "/a",
	} {
		wantPhrases(t, c.ask(registration(open, "1", 64, own+"/good", dir)), "IllegalArgumentException: localDirs entry is not")
	}
	for _, request := range [][]byte{
		registration(open, "1", 64), registration(open, "1", 0, own+"/a"), registration(open, "1", -1, own+"/a"),
		registration(open, "1", 64, own+"/"+strings.Repeat("a", longestDirs)),
		registration(open, "", 64, own+"/a"), registration(open, strings.Repeat("1", longestExecutorID+1), 64, own+"/a"),
	} {
		wantPhrases(t, c.ask(request), "IllegalArgumentException: An executor")
	}
	wantPhrases(t, c.fetch("shuffle_0_0_0"), "Executor is not registered (appId="+open+", execId=1)")
}

func TestADiskIsKnownByItsRealPathToo(t *testing.T) {
	r := &rig{t: t, disk: t.TempDir() + "/link"}
	target := t.TempDir()
	must(t, os.Symlink(target, r.disk))
	r.restart(Options{}, 64)
	r.output(0, "a")
	c, dir := r.dial(), strings.Replace(r.appDir(open), r.disk, target, 1)+"/blockmgr-1"
	wantText(t, c.ask(registration(open, "1", 1, dir)), "")
	wantText(t, c.fetch("shuffle_0_0_0"), "a")
	wantText(t, c.ask(rpc(10, open, []string{"1", "1"})), string(encode(byte(11), []string{"1"}, 1, 1, []string{dir})))
}

func TestOnlyAnApplicationsOwnContainersRegister(t *testing.T) {
	r := start(t, 64)
	c := r.dial()
	for _, app := range []string{other, absent, "no id"} {
		wantPhrases(t, c.register(app), "has asked this node for the service spark")
		wantPhrases(t, c.chunk(c.openStream(app, "shuffle_0_0_0"), 0), "Executor is not registered")
	}
	r.stranger.Store(true)
	wantPhrases(t, c.register(open), "SecurityException: Only the containers of "+open)
}

func TestASecretMustBeProvedForEachMessage(t *testing.T) {
	c := start(t, 64).dial()
	for _, request := range [][]byte{
		registration(guarded, "1", 1, c.appDir(guarded)+"/a"), openBlocks(guarded, "rdd_0_0"), rpc(9, guarded, "1", 0, 1, int64(0), 1, 1, 0, false),
		rpc(7, guarded, "1", []string{"rdd_0_0"}), rpc(10, guarded, []string{"1"}), rpc(16, guarded, "1", 0, int64(0), 0, int64(0), "CRC32"),
	} {
		wantPhrases(t, c.ask(request), "SecurityException", "has a secret")
	}
}

func TestRegistrationsOutliveTheServerUnlessTheJobSaysNo(t *testing.T) {
	r := start(t, 64)
	c := r.registered()
	r.output(0, "kept")
	wantText(t, c.register(volatile), "")
	wantPhrases(t, c.ask(rpc(10, volatile, []string{"1"})), r.appDir(volatile)+"/blockmgr-1")
	if _, stored := r.entries.Load(volatile + "/1"); stored {
		t.Error("a registration is stored against the job's wish")
	}

	r.finished.Store(true)
	if r.server.executors.forgetFinished(t.Context()); len(r.server.executors.volatile) > 0 {
		t.Error("a finished application's registrations are still in memory")
	}
	r.finished.Store(false)

	r.restart(Options{}, 64)
	wantText(t, r.dial().fetch("shuffle_0_0_0"), "kept")
	wantPhrases(t, r.dial().ask(rpc(10, volatile, []string{"1"})), "Executor is not registered")
}

// What is stored must open in every later release.
func TestTheStoredFormOfARegistration(t *testing.T) {
	r := start(t, 64)
	r.output(0, "kept")
	r.entries.Store(open+"/1", `{"Dirs":[{"Disk":"`+r.disk+`","Path":"`+r.appDir(open)+`/blockmgr-1"}],"Subdirs":1}`)
	wantText(t, r.dial().fetch("shuffle_0_0_0"), "kept")
	r.entries.Store(open+"/1", `{}`)
	wantPhrases(t, r.dial().fetch("shuffle_0_0_0"), "Executor is not registered")
}

func TestServiceDataIsASecretOrJSON(t *testing.T) {
	const flag = `"spark.yarn.shuffle.server.recovery.disabled"`
	for data, want := range map[string]struct {
		secret   string
		volatile bool
	}{
		"": {}, "abc": {secret: "abc"}, "123": {secret: "123"}, "null": {secret: "null"}, "{": {secret: "{"}, "{}": {secret: "{}"},
		`{"a":"b"}`:                           {secret: `{"a":"b"}`},
		`{` + flag + `:true}`:                 {volatile: true},
		`{` + flag + `:true,"secret":"abc"}`:  {secret: "abc", volatile: true},
		`{` + flag + `:false,"secret":"abc"}`: {secret: "abc"},
	} {
		if got := parseServiceData([]byte(data)); string(got.secret) != want.secret || got.volatile != want.volatile {
			t.Errorf("%s has the secret %q, and volatile is %t", data, got.secret, got.volatile)
		}
	}
}
