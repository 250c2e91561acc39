package linux

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"bobbin/adapters/linux/internal/proc"
	"bobbin/domain"
	"bobbin/domain/tags"
	"bobbin/ports/porttest"
)

const redTag, blueTag tags.Tag = 0x100000a1, 0x200000b2

// taggedRig tags by path. Its mapping has only the first of the two tags.
func taggedRig(t *testing.T) *rig {
	t.Helper()
	t.Parallel()
	r := pooledRig(t, func(r *rig) {
		r.config.Tagging = Tagging{File: r.write("tags.json", fmt.Sprintf(`{"default-network-tag-id": "%s"}`, redTag), 0o644), By: TagByPath}
	})
	t.Cleanup(func() { r.config.Temporary = true }) // for the rig's last warden
	return r
}

func (r *rig) startTagged(tenant domain.Tenant, tag tags.Tag) domain.Launch {
	r.t.Helper()
	launch := r.request(tenant)
	launch.Tag = tag
	if gpus := r.config.GPUs; gpus != nil {
		launch.GPUs = []domain.GPUMinor{gpus.Unclaimed()[0].Minor}
	}
	must(r.t, porttest.Launch(r.t.Context(), r, launch, bash("setsid sleep infinity & grep ^0:: /proc/self/cgroup; exec sleep infinity")))
	await(r.t, "the container to name its cgroup", func() bool { return r.log(launch, "prelaunch.out") != "" })
	return launch
}

func (r *rig) tagDir(tag tags.Tag) string {
	r.t.Helper()
	matches, err := MatchTags(r.config, []tags.Tag{tag})
	must(r.t, err)
	return matches[0].Dir
}

func (r *rig) end(launch domain.Launch) {
	r.t.Helper()
	must(r.t, porttest.Tell(r.t.Context(), r, domain.SendSignal{Placement: launch.Placement, Signal: domain.SignalTerminate}))
	equal(r.t, "the exit code", r.exit(launch).Code, 143)
	must(r.t, porttest.Tell(r.t.Context(), r, domain.RemoveContainer{Placement: launch.Placement}))
}

func TestContainersAreFoundAfterTaggingIsSwitched(t *testing.T) {
	r := taggedRig(t)
	on, red := r.config.Tagging, r.tagDir(redTag)
	refused(t, porttest.Launch(t.Context(), r, r.request(r.alice), bash("true")), "has no tag")
	tagged := r.startTagged(r.alice, blueTag)
	r.startTagged(r.bob, redTag)
	equal(t, "it is under its tag", strings.Contains(r.log(tagged, "prelaunch.out"), "/tag-0x200000b2/uid-"), true)

	r.config.Tagging = Tagging{}
	r.open()
	untagged := r.startTagged(r.alice, redTag)
	r.startTagged(r.bob, 0)
	equal(t, "a tag is heeded with tagging off", strings.Contains(r.log(untagged, "prelaunch.out"), "/tag-"), false)
	r.end(tagged)

	r.config.Tagging = on
	r.open()
	r.end(untagged)
	must(t, r.scrub(r.bob))
	equal(t, "processes", len(processesOf(t, r.alice.UID))+len(processesOf(t, r.bob.UID)), 0)
	equal(t, "bob's cgroup is left", exists(fmt.Sprint(red, "/uid-", r.bob.UID)), false)
	equal(t, "the tag's cgroup is left", exists(red), true)
}

func TestATakeOverEmptiesEveryTagAndRemovesNone(t *testing.T) {
	dead := taggedRig(t)
	dead.startTagged(dead.alice, redTag)
	dead.startTagged(dead.alice, blueTag)
	dead.Close()
	next := dead.neighbour()
	must(t, next.claim(domain.Tenant{User: "carol", UID: dead.alice.UID}))
	equal(t, "processes", len(processesOf(t, dead.alice.UID)), 0)
	for _, tag := range []tags.Tag{redTag, blueTag} {
		left, err := filepath.Glob(dead.tagDir(tag) + "/uid-*")
		must(t, err)
		equal(t, "the uids' cgroups", len(left), 0)
		equal(t, "the tag's cgroup is left", exists(dead.tagDir(tag)), true)
	}
}

func TestATagWhoseCgroupHasGoneLaunchesNothing(t *testing.T) {
	r := taggedRig(t)
	must(t, os.Remove(r.tagDir(redTag)))
	launch := r.request(r.alice)
	launch.Tag = redTag
	refused(t, porttest.Launch(t.Context(), r, launch, bash("true")), "load the firewall's rules again")
}

func TestPublicDownloadsHaveAWorkerForEachTag(t *testing.T) {
	r := taggedRig(t)
	refused(t, r.tryFetch(r.download(1, domain.Public, r.alice, r.write("data", "", 0o644))), "has no tag")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	for i, tag := range []tags.Tag{redTag, blueTag} {
		fetch := r.download(domain.ResourceID(i+2), domain.Public, r.alice, "/data")
		fetch.Tag, fetch.Source.Scheme, fetch.Source.Authority = tag, "hdfs", listener.Addr().String()
		go func() { _ = r.tryFetch(fetch) }() // it hangs until the test ends
		conn, err := listener.Accept()
		must(t, err)
		t.Cleanup(func() { conn.Close() })
	}
	var cgroups string
	for _, pid := range processesOf(t, domain.UID(r.config.Node.UID)) {
		cgroups += string(proc.Read(pid, "cgroup"))
	}
	for _, tag := range []tags.Tag{redTag, blueTag} {
		equal(t, "the workers under "+tag.String(), strings.Count(cgroups, "/tag-"+tag.String()+"/node/worker-"), 1)
	}
}
