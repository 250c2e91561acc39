package grant_test

import (
	"strings"
	"testing"

	"bobbin/domain"
	"bobbin/domain/grant"
	"bobbin/domain/pool"
)

var (
	pooled = grant.Grant{Pool: []domain.UID{10, 20}, LocalDirs: []string{"/a", "/b"}, LogDirs: []string{"/logs"}}
	alice  = domain.Tenant{User: "alice", UID: 10}
)

// check wants an error with the text, or none for the empty text.
func check(t *testing.T, name string, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
		t.Errorf("%s: got %v, want %q", name, err, want)
	}
}

func TestOnlyThePoolsUidsCanBeClaimed(t *testing.T) {
	withRoot := grant.Grant{Pool: []domain.UID{0, 10, 20}}
	for uid, want := range map[domain.UID]string{10: "", 20: "", 0: "not in", 15: "not in", 21: "not in"} {
		check(t, uid.Subject().String(), withRoot.Allow(domain.Claim{Tenant: domain.Tenant{User: "alice", UID: uid}}), want)
	}
}

func TestNoRequestTakesANameThatCouldLeaveItsPlace(t *testing.T) {
	for _, user := range []string{"", ".", "..", "a/b", "a\x00", "a\nroot", "a:0", "a,b", "+a", "#a", strings.Repeat("a", 256)} {
		tenant := domain.Tenant{User: user, UID: alice.UID}
		at, entry := domain.Placement{Tenant: tenant}, domain.CacheEntry{Disk: "/a", Name: "x", Visibility: domain.Private, Tenant: tenant}
		for _, call := range []domain.Call{
			domain.Claim{Tenant: tenant},
			domain.Launch{Placement: at, LocalDirs: pooled.LocalDirs, LogDirs: pooled.LogDirs},
			domain.LinkResources{Placement: at}, domain.ResetContainer{Placement: at}, domain.RemoveContainer{Placement: at},
			domain.Fetch{Entry: entry}, domain.DropOriginal{Entry: entry}, domain.RemoveResource{Entry: entry},
			domain.ThinApp{Tenant: tenant}, domain.RemoveApp{Tenant: tenant}, domain.HandOverApp{Tenant: tenant},
		} {
			check(t, string(call.Op())+" for "+user, pooled.Allow(call), "cannot be a user name")
		}
		check(t, "a log of "+user, pooled.Log(tenant, domain.AppID{}, domain.ContainerID{}, "/logs", "stderr"), "cannot be a user name")
		check(t, "an output of "+user, pooled.AppFile(tenant, "", "attempt"), "cannot be a user name")
	}
}

func TestLaunch(t *testing.T) {
	for _, c := range []struct {
		name, want string
		change     func(*domain.Launch)
	}{
		{"as it is", "", func(*domain.Launch) {}},
		{"as a uid of an earlier pool", "", func(l *domain.Launch) { l.Tenant.UID, l.Links = 30, l.Links[:1] }},
		{"on no disk", "no directory", func(l *domain.Launch) { l.LogDirs = nil }},
		{"on a disk twice", "named twice", func(l *domain.Launch) { l.LocalDirs = []string{"/a", "/a"} }},
		{"logging to a local disk", "not one of", func(l *domain.Launch) { l.LogDirs = []string{"/a"} }},
		{"linking outside", "inside the working directory", func(l *domain.Launch) { l.Links[0].Name = "a/../../b" }},
		{"linking by an absolute name", "inside the working directory", func(l *domain.Launch) { l.Links[0].Name = "/b" }},
		{"linking to another disk", "not one of", func(l *domain.Launch) { l.Links[0].Target.Disk = "/a/.." }},
		{"linking above an entry", "not a file name", func(l *domain.Launch) { l.Links[0].Target.Name = ".." }},
		{"linking to another uid's", "another tenant", func(l *domain.Launch) { l.Links[1].Target.Tenant.UID = 20 }},
		{"linking to another user's", "another tenant", func(l *domain.Launch) { l.Links[1].Target.Tenant.User = "bob" }},
		{"linking without a visibility", "not a visibility", func(l *domain.Launch) { l.Links[1].Target.Visibility = "" }},
	} {
		launch := domain.Launch{Placement: domain.Placement{Tenant: alice}, LocalDirs: []string{"/b", "/a"}, LogDirs: pooled.LogDirs, Links: []domain.Link{
			{Name: "lib/*", Target: domain.CacheEntry{Disk: "/a", Name: "x", Visibility: domain.Public}},
			{Name: "job.jar", Target: domain.CacheEntry{Disk: "/b", Name: "y", Visibility: domain.Application, Tenant: alice}},
		}}
		c.change(&launch)
		check(t, c.name, pooled.Allow(launch), c.want)
		if strings.HasPrefix(c.name, "linking") {
			check(t, c.name+", later", pooled.Allow(domain.LinkResources{Placement: launch.Placement, Links: launch.Links}), c.want)
		}
	}
}

func TestABannedSubmitterGetsNoWorkDoneButIsClearedUpAfter(t *testing.T) {
	for _, tenant := range []domain.Tenant{alice, {User: "alice"}} {
		g := grant.Grant{LocalDirs: pooled.LocalDirs, LogDirs: pooled.LogDirs, Accounts: pool.Rule{Banned: []string{"alice"}}}
		if tenant.UID != 0 {
			g.Pool = pooled.Pool
		}
		check(t, "a launch", g.Allow(domain.Launch{Placement: domain.Placement{Tenant: tenant}, LocalDirs: g.LocalDirs, LogDirs: g.LogDirs}), "banned.users")
		check(t, "a fetch", g.Allow(domain.Fetch{Entry: domain.CacheEntry{Disk: "/a", Name: "x", Visibility: domain.Application, Tenant: tenant}}), "banned.users")
		check(t, "a link", g.Allow(domain.LinkResources{Placement: domain.Placement{Tenant: tenant}}), "banned.users")
		check(t, "a cleanup", g.Allow(domain.RemoveApp{Tenant: tenant}), "")
	}
}

func TestEachKindOfUploadNeedsItsOwnGrant(t *testing.T) {
	public := domain.CacheEntry{Disk: "/a", Name: "x", Visibility: domain.Public}
	tenants := domain.CacheEntry{Disk: "/a", Name: "x", Visibility: domain.Application, Tenant: alice}
	g := pooled
	check(t, "with none", g.Upload(public), "does not upload PUBLIC")
	g.PublicUploads = true
	check(t, "a public entry", g.Upload(public), "")
	check(t, "a tenant's, too early", g.Upload(tenants), "does not upload APPLICATION")
	g.TenantUploads = true
	check(t, "a tenant's", g.Upload(tenants), "")
	tenants.Name = ".."
	check(t, "above an entry", g.Upload(tenants), "not a file name")
}

func TestOnlyTheNodesDirectoriesAreChecked(t *testing.T) {
	check(t, "a local one", pooled.Allow(domain.CheckDisk{Disk: "/a"}), "")
	check(t, "one for logs", pooled.Allow(domain.CheckDisk{Disk: "/logs"}), "")
	check(t, "another", pooled.Allow(domain.CheckDisk{Disk: "/etc"}), "not one of")
	check(t, "another, weighed", pooled.Allow(domain.Weigh{Disk: "/etc"}), "not one of")
}

func TestAResetRemovesNoLinkOutsideItsDirectory(t *testing.T) {
	reset := domain.ResetContainer{Placement: domain.Placement{Tenant: domain.Tenant{User: "alice"}}, Links: []string{"lib/a.jar"}}
	check(t, "within", pooled.Allow(reset), "")
	if reset.Links = []string{"../a.jar"}; pooled.Allow(reset) == nil {
		t.Error("a link above the working directory may be removed")
	}
}

func TestTheNodesAccountIsNeverScrubbed(t *testing.T) {
	check(t, "the node's", pooled.Allow(domain.Scrub{}), "never scrubbed")
	check(t, "one of an earlier pool", pooled.Allow(domain.Scrub{UID: 30}), "")
}

func TestAnEntryOfAFormerDiskCanBeRemoved(t *testing.T) {
	check(t, "a public one", pooled.Allow(domain.RemoveResource{Entry: domain.CacheEntry{Disk: "/gone", Visibility: domain.Public}}), "")
	check(t, "a tenant's", pooled.Allow(domain.RemoveResource{Entry: domain.CacheEntry{Disk: "/gone", Visibility: domain.Private, Tenant: alice}}), "")
}

func TestOnlyAnApplicationsOwnLogsAreRead(t *testing.T) {
	app := domain.AppID{Cluster: 1, Seq: 1}
	id := domain.ContainerID{Attempt: domain.AttemptID{App: app, Seq: 1}, Seq: 1}
	check(t, "its own", pooled.Log(alice, app, id, "/logs", "gc/1.log"), "")
	check(t, "another's", pooled.Log(alice, domain.AppID{Cluster: 1, Seq: 2}, id, "/logs", "stderr"), "is no container of")
	check(t, "above its directory", pooled.Log(alice, app, id, "/logs", "../stderr"), "not a file name")
	check(t, "on a local disk", pooled.Log(alice, app, id, "/a", "stderr"), "not one of")
}

func TestASecretIsReadOnlyByItsConfiguredPath(t *testing.T) {
	g := grant.Grant{SecretFiles: []string{"/etc/keytab"}}
	check(t, "that path", g.Secret("/etc/keytab"), "")
	check(t, "another way there", g.Secret("/etc/./keytab"), "names no secret file")
}
