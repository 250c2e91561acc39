package linux

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bobbin/domain"
	"bobbin/ports"
	"bobbin/ports/porttest"
)

func TestTheLogsHaveTheScriptAndAListingButNoSecret(t *testing.T) {
	t.Parallel()
	r := openRig(t, func(r *rig) {
		env := &r.config.Environment
		r.config.DebugInfo.Write = true
		env.Variables["INHERITED"], env.Variables["UNLISTED"], env.Variables["TOOL_HOME"] = "secret-1", "secret-2", "/opt/tool"
		env.Whitelist, env.Admin = append(env.Whitelist, "INHERITED", "TOOL_HOME"), map[string]string{"LICENCE": "secret-3"}
	})
	r.write("tree/inner/leaf\n\x1b[2J", "", 0o644)
	launch := r.request(r.alice, r.link("data", r.download(1, domain.Public, r.alice, r.path("tree"))))
	given := &ports.LaunchContext{
		Commands: []string{`echo $INHERITED $LICENCE $DB_PASSWORD --api-key=secret-4`}, Env: map[string]string{"DB_PASSWORD": "secret-5", "COLOUR": "green"},
	}
	equal(t, "what the container has", r.output(launch, given), "secret-1 secret-3 secret-5 --api-key=secret-4")
	both := r.log(launch, "launch_container.sh") + r.log(launch, "directory.info")
	for _, phrase := range []string{"/opt/tool", "export INHERITED=", "export LICENCE=", `COLOUR="green"`, "echo $INHERITED", "data -> /", "./data/inner/leaf"} {
		if !strings.Contains(both, phrase) {
			t.Errorf("want %q in:\n%s", phrase, both)
		}
	}
	if strings.Contains(both, "secret-") || strings.Contains(both, "\x1b") {
		t.Errorf("a secret or an escape code is in:\n%s", both)
	}
}

func TestDebugInfoCanBeForFailuresAlone(t *testing.T) {
	t.Parallel()
	r := openRig(t, func(r *rig) { r.config.DebugInfo = DebugInfo{Write: true, OnlyFailures: true} })
	for script, kept := range map[string]bool{"true": false, "exit 3": true} {
		launch := r.request(r.alice)
		must(t, porttest.Launch(t.Context(), r, launch, bash(script)))
		r.exit(launch)
		for _, name := range []string{"launch_container.sh", "directory.info"} {
			equal(t, "after "+script+", there is "+name, exists(filepath.Join(logDir(launch), name)), kept)
		}
	}
}

func TestAKeptDirectorysLinksOutlastTheCachesAndTheLease(t *testing.T) {
	t.Parallel()
	for name, adjust := range map[string]func(*rig){"with a pool": func(*rig) {}, "without": withoutPool} {
		t.Run(name, func(t *testing.T) {
			r := pooledRig(t, adjust)
			ctx, app := t.Context(), appOf(r.alice)
			private := r.download(5, domain.Private, r.alice, r.write("private", "private", 0o644))
			if r.alice.UID != 0 {
				private = r.pooled(5, r.alice, "env.tar", "private")
			}
			links := []domain.Link{
				r.link("public", r.download(1, domain.Public, r.alice, r.write("public", "public", 0o644))),
				r.link("near", r.download(2, domain.Application, r.alice, r.write("near", "near", 0o644))),
				r.link("in/far", r.download(3, domain.Application, r.alice, r.write("far", "far", 0o644))),
				r.link("private", private),
			}
			launch := r.request(r.alice, links...)
			r.output(launch, bash("ln -s "+r.write("roots", "", 0o600)+" planted"))
			must(t, porttest.Tell(ctx, r, domain.RemoveContainer{Placement: launch.Placement, KeepWorkDir: true}))
			must(t, porttest.Tell(ctx, r, domain.HandOverApp{App: app, Tenant: r.alice}))
			for _, cached := range []domain.Link{links[0], links[3]} {
				must(t, porttest.Tell(ctx, r, domain.RemoveResource{Entry: cached.Target}))
			}
			wanted := map[string]string{"public": "public", "near": "near", "in/far": "far", "private": "private"}
			if r.alice.UID != 0 {
				must(t, r.scrub(r.alice))
				equal(t, "the uid owns something that is kept", slices.Contains(r.ownersBeneath(filepath.Join(private.Entry.Disk, "nmKept")), uint32(r.alice.UID)), false)
				wanted["private/lib/module"] = "private"
				delete(wanted, "private")
			}
			kept := r.path("local1/nmKept", app.String(), "1", launch.Container.String())
			for name, content := range wanted {
				equal(t, name, read(t, filepath.Join(kept, name)), content)
			}
			target, err := os.Readlink(filepath.Join(kept, "planted"))
			must(t, err)
			equal(t, "a link of the job's own", target, r.path("roots"))
		})
	}
}
