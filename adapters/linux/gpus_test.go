package linux

import (
	"fmt"
	"path/filepath"
	"testing"

	"bobbin/adapters/linux/internal/linuxtest"
	"bobbin/domain"
	"bobbin/ports/porttest"
)

// offerGPUs counts from the next opening. Their major number is above any driver's, and no other test's.
func (r *rig) offerGPUs(devices []domain.GPU) {
	major := linuxtest.Major(r.t)
	if r.config.GPUs != nil {
		major = r.config.GPUs.Major
	}
	r.config.GPUs = &GPUs{Major: major, Devices: devices}
}

func (r *rig) gpuClaims() int {
	claims, _ := filepath.Glob(fmt.Sprintf("/run/bobbin-gpus/%d:*", r.config.GPUs.Major))
	return len(claims)
}

func (r *rig) launchWithGPUs(tenant domain.Tenant, minors ...domain.GPUMinor) (domain.Launch, error) {
	launch := r.request(tenant)
	launch.GPUs = minors
	err := porttest.Launch(r.t.Context(), r, launch, bash("echo ready; exec sleep infinity"))
	await(r.t, "the command to run", func() bool { return err != nil || r.log(launch, "prelaunch.out") != "" })
	return launch, err
}

func TestRootGivesNoGPUToTwoContainers(t *testing.T) {
	t.Parallel()
	r := pooledRig(t, func(r *rig) { r.offerGPUs([]domain.GPU{{Minor: 1}, {Index: 1, Minor: 2}}) })
	other := pooledRig(t, func(other *rig) { other.config.GPUs = r.config.GPUs })
	holder, err := r.launchWithGPUs(r.alice, 2)
	must(t, err)
	_, err = r.launchWithGPUs(r.bob, 1, 2)
	refused(t, err, "in use by "+holder.Container.String()+" of this node")
	_, err = other.launchWithGPUs(other.bob, 1, 2)
	refused(t, err, "of another node on this host")
	equal(t, "that is a shortage", domain.Shortage.Marks(err), true)
	equal(t, "those that are unclaimed", fmt.Sprint(r.config.GPUs.Unclaimed()), fmt.Sprint([]domain.GPU{{Minor: 1}}))

	r.end(holder)
	_, err = other.launchWithGPUs(other.bob, 1, 2)
	must(t, err)
	survey, err := r.Survey(t.Context())
	must(t, err)
	equal(t, "another node's GPUs in a survey", len(survey.GPUs), 0)
}
