package linux

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cilium/ebpf"
	"github.com/vishvananda/netlink"

	"bobbin/adapters/linux/internal/bpf"
	"bobbin/adapters/linux/internal/cgroup"
	"bobbin/adapters/linux/internal/linuxtest"
	"bobbin/domain"
	"bobbin/ports/porttest"
)

func TestNoProvisionOutlivesItsContainerOrItsLease(t *testing.T) {
	t.Parallel()
	linuxtest.InOwnNetwork(t, func() {
		r := pooledRig(t, func(r *rig) {
			r.config.Limits = Limits{Shares: true, Processes: 100}
			r.config.Tagging = Tagging{File: r.write("tags.json", fmt.Sprintf(`{"default-network-tag-id": "%s"}`, redTag), 0o644), By: TagByPath}
			r.config.Shaping = Shaping{Interface: "lo", Total: 1000, Containers: 100, Each: provisionedMegabits}
			r.config.Loopback = Loopback{Private: true, Required: true}
			r.offerGPUs([]domain.GPU{{Minor: 0}, {Minor: 1}, {Minor: 2}, {Minor: 3}})
		})
		t.Cleanup(func() { r.config.Temporary = true }) // for the rig's last warden
		bystander := r.startTagged(r.bob, redTag)
		each := r.cgroupsOf(r.bob)
		equal(t, "the classes of one container", r.trafficClasses(), 1)
		equal(t, "it has a cgroup", each > 0, true)
		holds := func(when string, containers int) {
			t.Helper()
			equal(t, "alice's cgroups "+when, r.cgroupsOf(r.alice), containers*each)
			equal(t, "bob's cgroups "+when, r.cgroupsOf(r.bob), each)
			equal(t, "the traffic classes "+when, r.trafficClasses(), containers+1)
			equal(t, "the claims on GPUs "+when, r.gpuClaims(), containers+1)
			equal(t, "the guard knows alice's uid "+when, r.isGuarded(r.alice), containers > 0)
			equal(t, "the guard knows bob's uid "+when, r.isGuarded(r.bob), true)
		}
		for _, between := range []func(){func() {}, r.open} { // so that one warden gives, and another takes back
			removed, reset := r.startTagged(r.alice, redTag), r.startTagged(r.alice, blueTag)
			r.startTagged(r.alice, blueTag)
			between()
			holds("while three run", 3)
			refused(t, porttest.Tell(t.Context(), r, domain.RemoveContainer{Placement: removed.Placement}), "")
			holds("after a removal that came too early", 3)
			r.end(removed)
			holds("after a removal", 2)
			must(t, porttest.Tell(t.Context(), r, domain.SendSignal{Placement: reset.Placement, Signal: domain.SignalKill}))
			r.exit(reset)
			must(t, porttest.Tell(t.Context(), r, domain.ResetContainer{Placement: reset.Placement}))
			holds("after a reset", 1)
			must(t, errors.Join(r.scrub(r.alice), r.claim(r.alice)))
			holds("after a scrub", 0)
		}
		r.end(bystander)
		equal(t, "what is left", r.cgroupsOf(r.bob)+r.trafficClasses()+r.gpuClaims(), 0)
		equal(t, "the guard knows a uid that is still leased", r.isGuarded(r.bob), true)
		must(t, r.scrub(r.bob))
		equal(t, "the guard knows a uid that is free", r.isGuarded(r.bob), false)
	})
}

// provisionedMegabits tells containers' traffic classes from the shared ones.
const provisionedMegabits = 8

func (r *rig) trafficClasses() (count int) {
	r.t.Helper()
	link, err := netlink.LinkByName("lo")
	must(r.t, err)
	classes, err := netlink.ClassList(link, 0)
	must(r.t, err)
	for _, class := range classes {
		if htb, is := class.(*netlink.HtbClass); is && htb.Rate*8 == provisionedMegabits*1e6 {
			count++
		}
	}
	return count
}

// isGuarded reports whether the programs that keep loopback private take a uid for a submitter's.
func (r *rig) isGuarded(tenant domain.Tenant) bool {
	r.t.Helper()
	tree, err := os.Open(filepath.Dir(r.tagDir(redTag)))
	must(r.t, err)
	defer tree.Close()
	ids, err := bpf.Attached(tree, ebpf.AttachCGroupInetIngress)
	if must(r.t, err); len(ids) != 1 {
		r.t.Fatalf("the node's cgroup has the programs %v for inbound packets", ids)
	}
	program, err := ebpf.NewProgramFromID(ids[0])
	must(r.t, err)
	defer program.Close()
	tenants, err := bpf.MapOf(program, "bobbin_tenants")
	must(r.t, err)
	defer tenants.Close()
	found, err := tenants.LookupBytes(uint32(tenant.UID))
	must(r.t, err)
	return found != nil
}

// cgroupsOf counts the cgroups of a tenant's containers, under any tag and in any hierarchy that can limit them.
func (r *rig) cgroupsOf(tenant domain.Tenant) (count int) {
	r.t.Helper()
	tree := filepath.Dir(r.tagDir(redTag))
	trees := []string{tree}
	for _, controller := range []string{"memory", "cpu", "pids"} {
		own, err := cgroup.FindLegacy(controller)
		if must(r.t, err); own != "" {
			trees = append(trees, string(own.Child(filepath.Base(tree))))
		}
	}
	for _, top := range trees {
		must(r.t, filepath.WalkDir(top, func(name string, entry fs.DirEntry, err error) error {
			if errors.Is(err, fs.ErrNotExist) {
				return nil
			}
			if err == nil && strings.Contains(entry.Name(), "container_") && strings.Contains(name, fmt.Sprint("uid-", tenant.UID)) {
				count++
			}
			return err
		}))
	}
	return count
}
