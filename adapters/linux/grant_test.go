package linux

import (
	"os"
	"strings"
	"testing"

	"bobbin/adapters/linux/internal/linuxtest"
	"bobbin/domain"
	"bobbin/domain/grant"
	"bobbin/ports"
	"bobbin/ports/porttest"
)

func TestTheGateKnowsEachCallOfAHostAndNoOther(t *testing.T) {
	t.Parallel()
	for _, route := range ports.Routes {
		err := new(grant.Grant).Allow(route.Call)
		if known := err == nil || !strings.Contains(err.Error(), "does not do"); known != route.OnHost {
			t.Errorf("%s: known to Allow: %t, but a call of a host: %t", route.Call.Op(), known, route.OnHost)
		}
	}
}

func TestRequestsOutsideTheGrantAreRefused(t *testing.T) {
	t.Parallel()
	r := pooledRig(t)
	ctx, elsewhere := t.Context(), r.mkdir("elsewhere", 0o777)
	bobs := r.link("data", r.download(1, domain.Private, r.bob, r.write("data", "", 0o644)))
	for text, spoil := range map[string]func(*domain.Launch){
		"only as pool users":        func(l *domain.Launch) { l.Tenant.UID = 0 },
		"holds no claim":            func(l *domain.Launch) { l.Tenant.UID = domain.UID(r.config.Node.UID) },
		"cannot be a user name":     func(l *domain.Launch) { l.Tenant.User = "../../elsewhere" },
		"not one of this node's":    func(l *domain.Launch) { l.LogDirs = []string{elsewhere} },
		"no directory is named":     func(l *domain.Launch) { l.LocalDirs = nil },
		"belongs to another tenant": func(l *domain.Launch) { l.Links = []domain.Link{bobs} },
	} {
		launch := r.request(r.alice)
		spoil(&launch)
		refused(t, porttest.Launch(ctx, r, launch, bash("true")), text)
	}
	fetch := r.download(2, domain.Public, r.alice, r.path("data"))
	fetch.Entry.Disk = elsewhere
	refused(t, r.tryFetch(fetch), "not one of this node's")
	refused(t, r.claim(domain.Tenant{User: "eve", UID: domain.UID(r.config.Node.UID)}), "not in this node's pool")
	refused(t, porttest.Tell(ctx, r, domain.RemoveApp{Tenant: domain.Tenant{User: "..", UID: r.bob.UID}}), "cannot be a user name")
	refused(t, porttest.Tell(ctx, r, domain.SendSignal{Signal: "STOP"}), "is not a signal")
	_, err := r.send(ctx, request{Body: domain.Halt{}})
	refused(t, err, "does not do")
	refused(t, porttest.Tell(ctx, r, domain.RunScript{}), "does not do")
	must(t, os.Remove(elsewhere)) // it is still empty
}

func TestWhatAUidOutsideThePoolHasIsLeftAlone(t *testing.T) {
	t.Parallel()
	r := pooledRig(t)
	ctx, uid := t.Context(), linuxtest.UIDs(t)
	carol := domain.Tenant{User: "carol", UID: domain.UID(uid)}
	app := appOf(carol)
	files := []string{r.mkdir("local1/usercache/carol/appcache/"+app.String(), 0o755), r.path("local1/usercache/carol"), r.mkdir("logs1/"+app.String(), 0o755)}
	for _, name := range files {
		must(t, os.Chown(name, int(uid), int(uid)))
	}
	before, process := ownership(t, files[0]), startStranger(t, uid)
	must(t, porttest.Tell(ctx, r, domain.RemoveApp{App: app, Tenant: carol}))
	must(t, porttest.Tell(ctx, r, domain.HandOverLogs{App: app, Tenant: carol}))
	must(t, r.scrub(carol))
	for _, name := range files {
		equal(t, name, ownership(t, name), before)
	}
	process.finishes()
}

func TestRecordsAreNotWrittenByAPathThatTheNodeCouldChange(t *testing.T) {
	t.Parallel()
	r := pooledRig(t)
	must(t, r.scrub(r.alice))
	must(t, os.Rename(r.path("state"), r.path("moved")))
	r.mkdir("state", 0o755)
	must(t, r.claim(r.alice))
	equal(t, "the name", r.run(r.alice, "whoami"), "alice")
	must(t, os.Remove(r.path("state"))) // it is still empty
	must(t, os.Rename(r.path("moved"), r.path("state")))
}

func TestOpenRefusesWhatIsUnsafe(t *testing.T) {
	t.Parallel()
	linuxtest.NeedRoot(t)
	for text, spoil := range map[string]func(*rig){
		"must not be root":          func(r *rig) { r.config.Node = Account{} },
		"has the node's group":      func(r *rig) { r.config.Pool[0].GID = r.config.Node.GID },
		"in the pool twice":         func(r *rig) { r.config.Pool[1] = r.config.Pool[0] },
		"writable by nobody else":   func(r *rig) { r.mkdir("state", 0o777) },
		"there is no log directory": func(r *rig) { r.config.LogDirs = nil },
		"has a comma":               func(r *rig) { r.placeDisks(r.path("a,b")) },
		"a writable path":           func(r *rig) { r.config.WritablePaths = []string{r.path("missing")} },
		"another Bobbin is running": (*rig).open,
		"a directory that anyone can write": func(r *rig) {
			r.placeDisks(r.shared)
			must(r.t, os.Chown(r.mkdir("shared/local1", 0o755), int(r.bob.UID), -1))
		},
		"could point anywhere": func(r *rig) {
			must(r.t, os.Symlink(r.shared, r.path("local1")))
			must(r.t, os.Lchown(r.path("local1"), int(r.config.Node.UID), -1))
		},
	} {
		t.Run(text, func(t *testing.T) {
			r := newRig(t)
			spoil(r)
			_, err := Open(r.config)
			refused(t, err, text)
		})
	}
}

func TestOnlyRootCanHaveAPool(t *testing.T) {
	t.Parallel()
	linuxtest.WithoutRoot(t, func(t *testing.T) {
		r := newRig(t)
		r.config.Pool = []Account{{UID: r.config.Node.UID + 1, GID: r.config.Node.GID + 1}}
		_, err := Open(r.config)
		refused(t, err, "only root can")
	})
}

func TestAccounts(t *testing.T) {
	t.Parallel()
	root, err := LookUpAccount("root")
	must(t, err)
	equal(t, "root", root, Account{Name: "root"})
	_, err = LookUpAccount("no such user")
	refused(t, err, "has no account")
}
