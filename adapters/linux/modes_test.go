package linux

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"bobbin/adapters/linux/internal/linuxtest"
	"bobbin/adapters/linux/internal/sandbox"
	"bobbin/domain"
	"bobbin/domain/pool"
	"bobbin/ports/porttest"
)

// withOwnAccounts runs the body of a top-level test in a mount namespace, where /etc/passwd and /etc/group are its own to write.
func withOwnAccounts(t *testing.T, body func(*testing.T)) {
	t.Helper()
	linuxtest.NeedRoot(t)
	const inNamespace = "BOBBIN_TEST_OWN_ACCOUNTS"
	if os.Getenv(inNamespace) == "" {
		linuxtest.Again(t, func(command *exec.Cmd) {
			// Go makes the new namespace's mounts private, so nothing reaches the real host.
			command.SysProcAttr, command.Env = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNS}, append(os.Environ(), inNamespace+"=1")
		})
		return
	}
	own, ownErr := os.Readlink("/proc/self/ns/mnt")
	parents, parentErr := os.Readlink(fmt.Sprintf("/proc/%d/ns/mnt", os.Getppid()))
	if ownErr != nil || parentErr != nil || own == parents {
		t.Fatalf("%s is set outside a namespace of the test's own", inNamespace)
	}
	// A mount on each file would go as soon as the host replaced that, as useradd does, and the test would then write the host's own.
	dir := t.TempDir()
	must(t, unix.Mount("tmpfs", dir, "tmpfs", 0, ""))
	t.Cleanup(func() { must(t, unix.Unmount(dir, unix.MNT_DETACH)) })
	for _, name := range []string{"upper", "work"} {
		must(t, os.Mkdir(filepath.Join(dir, name), 0o755))
		must(t, os.Chmod(filepath.Join(dir, name), 0o755))
	}
	must(t, unix.Mount("overlay", "/etc", "overlay", 0, fmt.Sprintf("lowerdir=/etc,upperdir=%s/upper,workdir=%[1]s/work", dir)))
	for _, name := range []string{"/etc/passwd", "/etc/group"} {
		must(t, os.WriteFile(name, nil, 0o644))
	}
	if exists("/var/run/nscd") { // it would answer from the host's files
		must(t, unix.Mount("tmpfs", "/var/run/nscd", "tmpfs", 0, ""))
	}
	body(t)
}

// The accounts that addAccounts makes, as offsets from the node's uid. Each has the group of the same number.
const (
	aliceID = 4 + iota
	bobID
	sharedID
	teamID // only a group
)

func (r *rig) id(offset uint32) uint32 { return r.config.Node.UID + offset }

func (r *rig) account(name string, offset uint32) Account {
	return Account{UID: r.id(offset), GID: r.id(offset), Name: name}
}

// addAccounts is only for withOwnAccounts. Alice is in a team's group, and bob in the node's.
func (r *rig) addAccounts(extra ...Account) {
	r.setAccounts(append([]Account{r.account("yarn", 0), r.account("alice", aliceID), r.account("bob", bobID), r.account("shared", sharedID)}, extra...),
		fmt.Sprintf("team:x:%d:alice,shared\nhadoop:x:%d:bob\n", r.id(teamID), r.id(0)))
}

func (r *rig) setAccounts(accounts []Account, groups string) {
	passwd := "root:x:0:0::/:/bin/false\n"
	for _, a := range accounts {
		passwd += fmt.Sprintf("%s:x:%d:%d::/:/bin/false\n", a.Name, a.UID, a.GID)
		groups += fmt.Sprintf("%s:x:%d:\n", a.Name, a.GID)
	}
	must(r.t, os.WriteFile("/etc/passwd", []byte(passwd), 0o644))
	must(r.t, os.WriteFile("/etc/group", []byte(groups), 0o644))
}

func asSubmitter(r *rig) {
	withoutPool(r)
	r.addAccounts()
	r.config.AsSubmitter, r.config.LocalUser = true, nil
}

func asLocalUser(r *rig) {
	withoutPool(r)
	r.addAccounts()
	r.config.AsSubmitter, r.config.LocalUser = false, new(r.account("shared", sharedID))
}

func ownerOf(t *testing.T, name string) uint32 {
	t.Helper()
	var stat syscall.Stat_t
	must(t, syscall.Lstat(name, &stat))
	return stat.Uid
}

func TestContractsAsTheSubmitter(t *testing.T) {
	t.Parallel()
	withOwnAccounts(t, func(t *testing.T) { keepsTheContracts(t, func(m *machine) { asSubmitter(m.rig) }) })
}

func TestALocalUserRunsAllContainers(t *testing.T) {
	t.Parallel()
	withOwnAccounts(t, func(t *testing.T) {
		r := openRig(t, asLocalUser)
		for _, tenant := range []domain.Tenant{r.alice, {User: "stranger"}} {
			own := r.link("data", r.download(1, domain.Private, tenant, r.write("data", "", 0o644)))
			got := r.run(tenant, `id -Gn; echo $USER; stat -Lc %U data; ls `+r.path("state/node")+` 2>&1 | grep -c denied`, own)
			equal(t, "groups, submitter, owner and refusals", got, lines("shared team", tenant.User, "shared", "1"))
		}
	})
}

func TestSubmittersRunAsThemselvesAndApart(t *testing.T) {
	t.Parallel()
	withOwnAccounts(t, func(t *testing.T) {
		r := openRig(t, asSubmitter)
		forTeam := r.write("for-team", "plans", 0o640)
		must(t, os.Chown(forTeam, 0, int(r.id(teamID))))
		launch := r.request(r.alice,
			r.link("own", r.download(2, domain.Private, r.alice, forTeam)),
			r.link("public", r.download(1, domain.Public, r.alice, r.write("public", "", 0o644))))
		equal(t, "groups and owners", r.output(launch, bash(`id -Gn; stat -Lc %U own public`)), lines("alice team", "alice", "yarn"))
		refused(t, r.tryFetch(r.download(4, domain.Private, r.bob, forTeam)), "permission denied")

		closed := []string{r.path("state/node"), r.path("state/warden"), r.path("state/audit"), r.path("local1/usercache/alice"), filepath.Dir(logDir(launch))}
		got := r.run(r.bob, `id -G | wc -w; ls `+strings.Join(closed, " ")+` 2>&1 | grep -c denied`)
		equal(t, "groups and refusals of a member of the node's group", got, lines("2", fmt.Sprint(len(closed))))

		outsider := startStranger(t, r.id(aliceID))
		failing := r.request(r.alice)
		must(t, porttest.Launch(t.Context(), r, failing, bash("echo oops >&2; setsid sleep infinity & exit 3")))
		equal(t, "the exit", r.exit(failing), domain.Exit{Code: 3, Stderr: "Last 5 bytes of prelaunch.err:\noops\n"})
		must(t, porttest.Tell(t.Context(), r, domain.HandOverLogs{App: appOf(r.alice), Tenant: r.alice}))
		equal(t, "the log's owner", ownerOf(t, logDir(launch)+"/prelaunch.out"), r.config.Node.UID)
		must(t, r.scrub(domain.Tenant{UID: domain.UID(r.id(aliceID))}))
		outsider.finishes()
	})
}

func TestASubmitterWithoutAFitAccountIsToldWhy(t *testing.T) {
	t.Parallel()
	withOwnAccounts(t, func(t *testing.T) {
		r := openRig(t, asSubmitter, func(r *rig) {
			r.addAccounts(r.account("low", 1), r.account("allowed", 2), Account{Name: "toor"})
			r.config.BannedUsers, r.config.SystemUsers, r.config.MinUID = []string{"bob"}, []string{"allowed", "toor", "yarn"}, r.id(aliceID)
		})
		for user, cause := range map[string]string{
			"carol": `no account "carol"`, fmt.Sprint(r.id(bobID)): "no account", "bob": "banned.users",
			"root": "root's uid", "toor": "root's uid", "low": "below min.user.id", "yarn": "the node's own",
		} {
			tenant := domain.Tenant{User: user}
			refused(t, porttest.Launch(t.Context(), r, r.request(tenant), bash("true")), cause)
			refused(t, r.tryFetch(r.download(1, domain.Private, tenant, r.write("data", "", 0o644))), cause)
		}
		equal(t, "the allowed system user", r.run(domain.Tenant{User: "allowed"}, "whoami"), "allowed")
	})
}

func TestWorkOutlivesAChangeOfModeAndItsAccount(t *testing.T) {
	t.Parallel()
	withOwnAccounts(t, func(t *testing.T) {
		r := openRig(t, asSubmitter)
		ctx, own := t.Context(), r.link("data", r.download(1, domain.Private, r.alice, r.write("data", "cached", 0o644)))
		alices, bobs := r.start(r.alice, ""), r.start(r.bob, "")

		asLocalUser(r)
		r.open()
		equal(t, "the account and its cache", r.run(r.alice, "whoami; cat data", own), lines("alice", "cached"))
		equal(t, "the next application's account", r.output(r.ofNextApp(r.request(r.alice)), bash("whoami")), "shared")

		r.config.LocalUser = nil
		r.setAccounts(nil, "")
		r.open()
		for _, launch := range []domain.Launch{alices, bobs} {
			app, tenant := launch.Container.App(), launch.Tenant
			r.terminates(launch)
			must(t, porttest.Tell(ctx, r, domain.RemoveContainer{Placement: launch.Placement}))
			must(t, porttest.Tell(ctx, r, domain.RemoveApp{App: app, Tenant: tenant}))
			must(t, porttest.Tell(ctx, r, domain.HandOverLogs{App: app, Tenant: tenant}))
			equal(t, "the application's directory is left", exists(appDir(launch, 0)), false)
			equal(t, "the log's owner", ownerOf(t, logDir(launch)+"/prelaunch.out"), r.config.Node.UID)
		}
		must(t, porttest.Tell(ctx, r, domain.RemoveResource{Entry: own.Target}))
		equal(t, "the entry is left", exists(r.path("local2/usercache/alice/filecache/1")), false)
	})
}

// ofNextApp moves a launch to a later application of its submitter.
func (r *rig) ofNextApp(launch domain.Launch) domain.Launch {
	launch.Container.Attempt.App.Cluster++
	r.launched[len(r.launched)-1] = launch.Placement
	return launch
}

func TestEachChangeOfModeLetsRunningWorkFinish(t *testing.T) {
	t.Parallel()
	withOwnAccounts(t, func(t *testing.T) {
		type mode func(r *rig, pool []Account) (alices uint32)
		plain := func(r *rig) { withoutPool(r); r.config.AsSubmitter, r.config.LocalUser = false, nil }
		modes := map[string]mode{
			"shared":    func(r *rig, _ []Account) uint32 { plain(r); return pool.SharedUID },
			"local":     func(r *rig, _ []Account) uint32 { asLocalUser(r); return r.id(sharedID) },
			"submitter": func(r *rig, _ []Account) uint32 { asSubmitter(r); return r.id(aliceID) },
			"pool": func(r *rig, pool []Account) uint32 {
				plain(r)
				r.config.Pool, r.alice.UID = pool, domain.UID(pool[0].UID)
				return pool[0].UID
			},
		}
		for _, change := range [][2]string{{"shared", "pool"}, {"submitter", "pool"}, {"pool", "shared"}, {"pool", "local"}, {"local", "shared"}, {"shared", "submitter"}} {
			t.Run(change[0]+" to "+change[1], func(t *testing.T) {
				r := newRig(t)
				pool := r.config.Pool
				enter := func(name string) (domain.Tenant, string) {
					uid := modes[name](r, pool)
					if r.open(); r.alice.UID != 0 {
						must(t, r.claim(r.alice))
					}
					return r.alice, fmt.Sprint(uid)
				}
				before, beforeUID := enter(change[0])
				running := r.request(before)
				must(t, porttest.Launch(t.Context(), r, running, bash(`echo kept >../note; until [ -e `+r.shared+`/go ]; do sleep .02; done; cat "$PWD/../note"`)))
				after, afterUID := enter(change[1])

				fetch := r.download(2, domain.Application, after, r.write("data", "new", 0o644))
				fetch.Entry.App.Cluster++
				next := r.ofNextApp(r.request(after, r.link("data", fetch)))
				equal(t, "the next application", r.output(next, bash("id -u; cat data")), lines(afterUID, "new"))
				old := r.link("data", r.download(4, domain.Application, before, r.write("data", "old", 0o644)))
				equal(t, "the first one's next container", r.run(before, "id -u; cat data", old), lines(beforeUID, "old"))

				r.open() // which must tell the two apart again
				r.write("shared/go", "", 0o644)
				equal(t, "the exit", r.exit(running), domain.Exit{})
				equal(t, "its files", r.log(running, "prelaunch.out"), "kept")
				equal(t, "the next application again", r.output(r.ofNextApp(r.request(after)), bash("id -u")), afterUID)
				must(t, porttest.Tell(t.Context(), r, domain.RemoveApp{App: appOf(before), Tenant: before}))
				must(t, porttest.Tell(t.Context(), r, domain.RemoveApp{App: next.Container.App(), Tenant: after}))
				left, err := filepath.Glob(r.path("local?/usercache/*/appcache/*"))
				must(t, err)
				equal(t, "what is left", lines(left...), "")
			})
		}
	})
}

func TestTheSharedAccountCannotReachTheNode(t *testing.T) {
	t.Parallel()
	r := pooledRig(t, withoutPool)
	node, store := startStranger(t, r.config.Node.UID), r.path("state/node")
	got := r.run(r.alice, fmt.Sprintf(`id; set +e; { ls %s; touch %[1]s/x; kill -0 %d; } 2>&1 | grep -cE 'denied|not permitted'`, store, node.command.Process.Pid))
	equal(t, "the identity and the refusals", got, lines(fmt.Sprintf("uid=%d(bobbin) gid=%[1]d(bobbin) groups=%[1]d(bobbin)", pool.SharedUID), "3"))
	node.finishes()
}

func TestAnApplicationThatBeganAsTheNodeGoesOnOutOfItsReach(t *testing.T) {
	t.Parallel()
	r := pooledRig(t)
	unleased, node := domain.Tenant{User: "carol"}, int(r.config.Node.UID)
	r.mkdir("local1/usercache/carol/appcache/"+appOf(unleased).String(), 0o710)
	must(t, exec.Command("chown", "-R", fmt.Sprint(node, ":", node), r.path("local1/usercache")).Run())
	r.write("state/node/state.db", "", 0o644)
	r.open()
	equal(t, "the uid and the store", r.run(unleased, "id -u; ls "+r.path("state/node")), fmt.Sprint(node))
	refused(t, r.tryFetch(r.download(1, domain.Application, unleased, r.path("state/node/state.db"))), "no such file")

	public := r.link("public", r.download(2, domain.Public, r.alice, r.write("public", "", 0o644)))
	r.run(r.alice, "true")
	must(t, porttest.Tell(t.Context(), r, domain.HandOverLogs{App: appOf(r.alice), Tenant: r.alice}))
	got := r.run(unleased, `ls `+r.path("logs1")+`; chmod u+w public 2>&1 | grep -o Read-only`, public)
	equal(t, "the logs and the public cache", got, lines(appOf(unleased).String(), "Read-only"))
	if sandbox.CanMute() {
		process := startStranger(t, r.config.Node.UID)
		equal(t, "a signal", r.run(unleased, fmt.Sprintf("kill %d 2>&1 | grep -o 'not permitted'", process.command.Process.Pid)), "not permitted")
		process.finishes()
	}
	refused(t, porttest.Launch(t.Context(), r, r.ofNextApp(r.request(unleased)), bash("true")), "only as pool users")
}

func TestAUidThatGetsAnAccountIsNeitherLeasedNorScrubbed(t *testing.T) {
	t.Parallel()
	withOwnAccounts(t, func(t *testing.T) {
		r := newRig(t)
		r.open()
		must(t, r.claim(r.alice))
		r.addAccounts(r.account("ann", 1), r.account("ben", 2))
		anns := startStranger(t, r.id(1))
		refused(t, r.scrub(r.alice), "the account ann has the uid")
		refused(t, r.claim(r.bob), "the group ben has the gid")
		anns.finishes()
		r.addAccounts()
		must(t, r.claim(r.bob))
	})
}

func TestUnfitAccountsAreRefusedAtTheStart(t *testing.T) {
	t.Parallel()
	withOwnAccounts(t, func(t *testing.T) {
		for cause, spoil := range map[string]func(*rig){
			`"user0" shares the uid`:           func(r *rig) { r.addAccounts(Account{UID: r.id(1), GID: r.id(9), Name: "twin"}) },
			`"user0" shares its primary group`: func(r *rig) { r.addAccounts(Account{UID: r.id(9), GID: r.id(1), Name: "twin"}) },
			"with yarn":                        func(r *rig) { r.setAccounts(nil, fmt.Sprintf("user0:x:%d:user0,yarn\n", r.id(1))) },
			"each needs its own":               func(r *rig) { r.config.Pool[1].GID = r.config.Pool[0].GID },
			`"user0" is in banned.users`:       func(r *rig) { r.config.BannedUsers = []string{"user0"} },
			"below min.user.id":                func(r *rig) { r.config.MinUID = r.id(2) },
			`"shared" is in banned.users`:      func(r *rig) { asLocalUser(r); r.config.BannedUsers = []string{"shared"} },
			"both as a local user":             func(r *rig) { asLocalUser(r); r.config.AsSubmitter = true },
		} {
			t.Run(cause, func(t *testing.T) {
				r := newRig(t)
				r.config.Pool[0].Name = "user0"
				r.addAccounts(r.config.Pool[0])
				fit, err := Open(r.config)
				must(t, err)
				fit.Close()
				spoil(r)
				_, err = Open(r.config)
				refused(t, err, cause)
			})
		}
	})
}
