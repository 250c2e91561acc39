//go:build bench

package linux

import (
	"slices"
	"testing"
	"time"

	"bobbin/domain"
	"bobbin/ports/porttest"
)

// The two wardens take turns launch by launch, so that a busy machine slows both alike.
func TestWhatAPrivateLoopbackCostsALaunch(t *testing.T) {
	const launches, target = 2000, 200 * time.Microsecond
	shared, private := pooledRig(t), pooledRig(t, func(r *rig) { r.config.Loopback = Loopback{Private: true, Required: true} })
	times := map[*rig][]time.Duration{}
	for turn := range 2 * launches {
		r := []*rig{shared, private, private, shared}[turn%4]
		launch, began := r.request(r.alice), time.Now()
		must(t, porttest.Launch(t.Context(), r, launch, bash("true")))
		r.exit(launch)
		times[r] = append(times[r], time.Since(began))
		must(t, porttest.Tell(t.Context(), r, domain.RemoveContainer{Placement: launch.Placement}))
	}
	median := func(r *rig) time.Duration { return slices.Sorted(slices.Values(times[r]))[launches/2] }
	t.Logf("from the launch to the exit, at the median of %d: %v with loopback shared, and %v with it private", launches, median(shared), median(private))
	if cost := median(private) - median(shared); cost > target {
		t.Errorf("it costs %v, and the target is %v", cost, target)
	}
}
