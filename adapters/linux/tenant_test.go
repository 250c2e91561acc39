package linux

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"bobbin/domain"
	"bobbin/ports"
	"bobbin/ports/porttest"
)

// bait is a directory of the test's that a misdirected warden would change. It looks like any level of a tenant's tree.
type bait struct {
	r      *rig
	dir    string
	before string
}

func (r *rig) newBait(launch domain.Launch) *bait {
	app, container := launch.Container.App().String(), launch.Container.String()
	for _, name := range []string{"secret", "1/data", container + "/data", app + "/" + container + "/data", app + "/filecache/1/data"} {
		r.write("bait/"+name, "root's secret", 0o600)
	}
	b := &bait{r: r, dir: r.mkdir("bait", 0o777)}
	b.before = b.listing()
	return b
}

func (b *bait) listing() string {
	var all []string
	must(b.r.t, filepath.WalkDir(b.dir, func(name string, _ os.DirEntry, err error) error {
		all = append(all, name+" "+ownership(b.r.t, name))
		return err
	}))
	return lines(all...)
}

func (b *bait) untouched() {
	b.r.t.Helper()
	equal(b.r.t, "the bait", b.listing(), b.before)
}

func TestWhatATenantPlantsMisdirectsNothing(t *testing.T) {
	t.Parallel()
	for place, locate := range map[string]func(domain.Launch) string{
		"appcache":          func(l domain.Launch) string { return filepath.Dir(appDir(l, 0)) },
		"application":       func(l domain.Launch) string { return appDir(l, 0) },
		"application cache": func(l domain.Launch) string { return appDir(l, 0) + "/filecache" },
		"private cache":     func(l domain.Launch) string { return appDir(l, 0) + "/../../filecache" },
		"working directory": workDir,
		"log directory":     logDir,
	} {
		for kind, plant := range map[string]string{"link": `ln -s "$bait" "$place"`, "kept link": `ln -s "$bait" "$place"`, "FIFO": `mkfifo "$place"`} {
			t.Run(kind+" as "+place, func(t *testing.T) {
				r := pooledRig(t)
				ctx, launch := t.Context(), r.request(r.alice)
				b := r.newBait(launch)
				r.run(r.alice, fmt.Sprintf(`bait=%q place=%q; rm -rf "$place"; %s`, b.dir, filepath.Clean(locate(launch)), plant))

				failures := 0
				calls := []error{porttest.Launch(ctx, r, launch, bash("true"))}
				r.exit(launch)
				for _, visibility := range []domain.Visibility{domain.Application, domain.Private} {
					fetch := r.download(2, visibility, r.alice, r.write("data", "", 0o644))
					calls = append(calls, r.tryFetch(fetch))
					fetch.Entry.ID = 1
					must(t, porttest.Tell(ctx, r, domain.RemoveResource{Entry: fetch.Entry}))
				}
				for _, err := range calls {
					if err != nil {
						failures++
					}
				}
				if failures == 0 {
					t.Error("no call met what was planted")
				}
				must(t, porttest.Tell(ctx, r, domain.RemoveContainer{Placement: launch.Placement}))
				if kind == "kept link" {
					must(t, porttest.Tell(ctx, r, domain.HandOverApp{App: appOf(r.alice), Tenant: r.alice}))
					must(t, porttest.Tell(ctx, r, domain.RemoveKeptApp{App: appOf(r.alice)}))
				}
				must(t, porttest.Tell(ctx, r, domain.RemoveApp{App: appOf(r.alice), Tenant: r.alice}))
				must(t, porttest.Tell(ctx, r, domain.HandOverLogs{App: appOf(r.alice), Tenant: r.alice}))
				must(t, r.scrub(r.alice))
				must(t, porttest.Tell(ctx, r, domain.RemoveLogs{App: appOf(r.alice)}))
				b.untouched()
			})
		}
	}
}

func TestDiagnosticsShowOnlyTheTenantsOwnFiles(t *testing.T) {
	t.Parallel()
	r := pooledRig(t)
	secret := r.write("secret", "root's secret", 0o600)
	for _, plant := range []string{"ln -s " + secret, "mkfifo", "mkdir"} {
		launch := r.request(r.alice)
		must(t, porttest.Launch(t.Context(), r, launch, bash(fmt.Sprintf(`cd "${LOG_DIRS%%,*}"; rm prelaunch.err; %s prelaunch.err; %[1]s stderr; exit 3`, plant))))
		equal(t, "the exit after "+plant, r.exit(launch), domain.Exit{Code: 3})
	}
}

func TestATenantCannotReachItsStatusFile(t *testing.T) {
	t.Parallel()
	r := pooledRig(t)
	launch := r.request(r.alice)
	must(t, porttest.Launch(t.Context(), r, launch, bash(`echo 0 >&3 || true; echo 0 >>/proc/$PPID/fd/3 || true; exit 5`)))
	exit := r.exit(launch)
	equal(t, "the code", exit.Code, 5)
	equal(t, "refusals", strings.Count(exit.Stderr, "Bad file descriptor")+strings.Count(exit.Stderr, "No such file"), 2)
}

const borrowRole = "borrow"

// borrowStatusFile is a tenant's program. It asks for its parent shell's descriptor, as a debugger could.
func borrowStatusFile() int {
	shell, err := unix.PidfdOpen(os.Getppid(), 0)
	if err == nil {
		_, err = unix.PidfdGetfd(shell, 3, 0)
	} else if errors.Is(err, unix.ENOSYS) {
		err = unix.PtraceSeize(os.Getppid())
	}
	fmt.Println(err)
	return 0
}

// The test is not parallel, since a fork elsewhere could hold the program open for writing.
func TestATenantCannotTraceItsParentShell(t *testing.T) {
	for _, mode := range []func(*rig){func(*rig) {}, withoutPool} {
		r := pooledRig(t, mode)
		program := r.write("shared/program", read(t, "/proc/self/exe"), 0o755)
		equal(t, "the answer", r.output(r.request(r.alice), &ports.LaunchContext{Argv: []string{program, borrowRole}}), unix.EPERM.Error())
	}
}

func TestAWritablePathThatBecomesALinkIsNotFollowed(t *testing.T) {
	t.Parallel()
	r := pooledRig(t, func(r *rig) {
		r.config.WritablePaths = append(r.config.WritablePaths, r.mkdir("shared/outer/inner", 0o777))
	})
	b := r.newBait(r.request(r.alice))
	r.mkdir("bait/inner", 0o777)
	r.run(r.alice, fmt.Sprintf(`cd %q; mv outer former; ln -s %q outer`, r.shared, b.dir))
	refused(t, porttest.Launch(t.Context(), r, r.request(r.alice), bash("true")), "too many levels of symbolic links")
}

func TestHandedOverLogsAreAllTheNodes(t *testing.T) {
	t.Parallel()
	r := pooledRig(t)
	launch := r.request(r.alice)
	r.output(launch, bash(`cd "${LOG_DIRS%,*}"; mkdir -p a/b; cp /bin/true a/b/program; chmod 4755 a/b/program; chmod 0 a/b a; chmod 777 ..`))
	must(t, porttest.Tell(t.Context(), r, domain.HandOverLogs{App: appOf(r.alice), Tenant: r.alice}))
	for name, mode := range map[string]string{"..": "700", ".": "750", "a/b": "750", "a/b/program": "755", "prelaunch.out": "640"} {
		equal(t, name, ownership(t, filepath.Join(logDir(launch), name)), fmt.Sprintf("%d:%[1]d %s", r.config.Node.UID, mode))
	}
}
