package pool_test

import (
	"strconv"
	"strings"
	"testing"

	"bobbin/domain/pool"
)

var rule = pool.Rule{Node: pool.Bare(3000), Banned: []string{"hdfs"}, System: []string{"root", "hive", "hdfs", ""}, MinUID: 1000}

func named(name string, uid, gid uint32) pool.Account {
	return pool.Account{Name: name, UID: uid, GID: gid}
}

func want(t *testing.T, what any, got pool.Objections, phrase string) {
	t.Helper()
	if text := strings.Join(got, "; "); !strings.Contains(text, phrase) || phrase == "" && text != "" {
		t.Errorf("%v: got %q, want %q", what, text, phrase)
	}
}

func TestWhomContainersMayRunAs(t *testing.T) {
	for account, phrase := range map[pool.Account]string{
		named("alice", 1000, 1):     "",
		pool.Bare(1000):             "",
		named("hive", 999, 1):       "",
		named("alice", 999, 1):      "below min.user.id",
		pool.Bare(999):              "below min.user.id",
		named("root", 0, 0):         "root's uid",
		named("yarn", 3000, 1):      "the node's own",
		pool.Bare(pool.ServicesUID): "reserves for Java services",
		named("hdfs", 2000, 1):      "banned.users",
	} {
		want(t, account, rule.ToRunAs(account), phrase)
	}
}

func TestOnlyWhatIsNobodyElsesIsLeased(t *testing.T) {
	host := pool.NewHost([]pool.User{
		{Account: named("ann", 1001, 1001), Home: "/home/ann", Shell: "/bin/bash"},
		{Account: named("slot0", 2000, 2000), Home: "/home/slot0", Shell: "/sbin/nologin"},
		{Account: named("slot1", 2001, 2001), Home: "/gone"},
	}, []pool.Group{{Name: "staff", GID: 50, Members: []string{"ann"}}})
	host.IsDir = func(path string) bool { return strings.HasPrefix(path, "/home/") }
	for account, phrase := range map[pool.Account]string{
		named("slot0", 2000, 2000): "",
		named("slot1", 2001, 2001): "",
		pool.Bare(5000):            "",
		pool.Bare(1001):            "shares the uid 1001 with ann",
		pool.Bare(pool.SharedUID):  "reserves",
		named("x", 5000, 50):       "shares its primary group, 50, with ann",
		named("x", 5000, 0):        "root's group",
		named("x", 5000, 3000):     "the node's group",
		named("ann", 1001, 1001):   "a person's account",
	} {
		want(t, account, rule.ToLease(account, host), phrase)
	}
	for ids, phrase := range map[pool.Range]string{
		{First: 4000, Last: 5000}:   "",
		pool.Default("/state"):      "",
		pool.Embedded:               "",
		{First: 999, Last: 1000}:    "only uids from 1000",
		{First: 2001, Last: 2500}:   "the account slot1 has the uid 2001",
		pool.Only(pool.ServicesUID): "reserves for Java services",
		pool.Only(pool.NodeUID):     "reserves for the node",
	} {
		want(t, ids, rule.ToRange(ids, host.Uses(ids)), phrase)
	}
}

func TestDefaultPoolsAreClearOfSSSDAndSystemdAndOfBobbinsOtherIDs(t *testing.T) {
	const lastOfSSSD, firstForeign = 2_000_200_000, 2_147_352_576
	for n := range 100_000 {
		ids := pool.Default(strconv.Itoa(n))
		if ids.First <= lastOfSSSD || ids.First <= pool.SharedUID || ids.Last >= pool.ServicesUID || pool.Embedded.Last >= firstForeign {
			t.Fatalf("%v overlaps ids that others hand out", ids)
		}
	}
}
