package grant_test

import (
	"strings"
	"testing"

	"bobbin/domain"
	"bobbin/domain/grant"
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
		check(t, uid.Subject().String(), withRoot.Claim(domain.Tenant{User: "alice", UID: uid}), want)
	}
}

func TestNoRequestTakesANameThatCouldLeaveItsPlace(t *testing.T) {
	for _, user := range []string{"", ".", "..", "a/b", "a\x00", "a\nroot", "a:0", "a,b", "+a", "#a", strings.Repeat("a", 256)} {
		tenant := domain.Tenant{User: user, UID: alice.UID}
		for _, err := range []error{
			pooled.Claim(tenant), pooled.Cleanup(tenant),
			pooled.Launch(domain.Launch{Placement: domain.Placement{Tenant: tenant}, LocalDirs: pooled.LocalDirs, LogDirs: pooled.LogDirs}),
			pooled.Fetch(domain.CacheEntry{Disk: "/a", Name: "x", Visibility: domain.Private, Tenant: tenant}),
		} {
			check(t, user, err, "cannot be a user name")
		}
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
		check(t, c.name, pooled.Launch(launch), c.want)
	}
}

func TestWorkBeginsWithoutALeaseOnlyWithoutAPool(t *testing.T) {
	check(t, "with a pool", pooled.Unleased(), "only as pool users")
	check(t, "without one", new(grant.Grant).Unleased(), "")
}

func TestABannedSubmitterGetsNoWorkDoneButIsClearedUpAfter(t *testing.T) {
	for _, tenant := range []domain.Tenant{alice, {User: "alice"}} {
		g := grant.Grant{LocalDirs: pooled.LocalDirs, LogDirs: pooled.LogDirs, BannedUsers: []string{"alice"}}
		if tenant.UID != 0 {
			g.Pool = pooled.Pool
		}
		check(t, "a launch", g.Launch(domain.Launch{Placement: domain.Placement{Tenant: tenant}, LocalDirs: g.LocalDirs, LogDirs: g.LogDirs}), "banned.users")
		check(t, "a fetch", g.Fetch(domain.CacheEntry{Disk: "/a", Name: "x", Visibility: domain.Application, Tenant: tenant}), "banned.users")
		check(t, "a cleanup", g.Cleanup(tenant), "")
	}
}

func TestRunAs(t *testing.T) {
	g := grant.Grant{BannedUsers: []string{"hdfs"}, SystemUsers: []string{"root", "hive", "hdfs", ""}, MinUID: 1000}
	for _, c := range []struct {
		account string
		uid     uint32
		want    string
	}{
		{"alice", 1000, ""},
		{"", 1000, ""},
		{"hive", 999, ""},
		{"alice", 999, "below min.user.id"},
		{"", 999, "below min.user.id"},
		{"root", 0, "is root"},
		{"hdfs", 2000, "banned.users"},
	} {
		check(t, c.account, g.RunAs(c.account, c.uid), c.want)
	}
}

func TestEachKindOfUploadNeedsItsOwnGrant(t *testing.T) {
	public := domain.CacheEntry{Disk: "/a", Name: "x", Visibility: domain.Public}
	tenants := domain.CacheEntry{Disk: "/a", Name: "x", Visibility: domain.Application, Tenant: alice}
	g := pooled
	check(t, "with none", g.Publish(public), "does not upload PUBLIC")
	g.PublicUploads = true
	check(t, "a public entry", g.Publish(public), "")
	check(t, "a tenant's, too early", g.Publish(tenants), "does not upload APPLICATION")
	g.TenantUploads = true
	check(t, "a tenant's", g.Publish(tenants), "")
	tenants.Name = ".."
	check(t, "above an entry", g.Publish(tenants), "not a file name")
}

func TestOnlyTheNodesDirectoriesAreChecked(t *testing.T) {
	check(t, "a local one", pooled.CheckDisk("/a"), "")
	check(t, "one for logs", pooled.CheckDisk("/logs"), "")
	check(t, "another", pooled.CheckDisk("/etc"), "not one of")
}

func TestAResetRemovesNoLinkOutsideItsDirectory(t *testing.T) {
	reset := domain.ResetContainer{Placement: domain.Placement{Tenant: domain.Tenant{User: "alice"}}, Links: []string{"lib/a.jar"}}
	check(t, "within", pooled.Reset(reset), "")
	if reset.Links = []string{"../a.jar"}; pooled.Reset(reset) == nil {
		t.Error("a link above the working directory may be removed")
	}
}
