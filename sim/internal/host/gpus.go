package host

import (
	"errors"
	"fmt"
	"slices"

	"bobbin/domain"
)

// GPUs is the warden's side of them. The real one also refuses a GPU that one of its own containers has. This one leaves that to the checker.
type GPUs struct {
	// Rules is nil if the node leases none.
	Rules *domain.GPURules
	// Squatted has those that another node on this machine has claimed.
	Squatted []domain.GPUMinor
}

// grant returns those that a launch's processes can open.
func (g *GPUs) grant(launch *domain.Launch) ([]domain.GPUMinor, error) {
	if g.Rules == nil {
		return nil, nil
	}
	if len(launch.GPUs) == 0 && launch.Capacity.GPUs() > 0 {
		return nil, domain.Shortage.Mark(errors.New("it has been leased none of the GPUs that it asks for"))
	}
	for _, minor := range launch.GPUs {
		if !slices.ContainsFunc(g.Rules.Devices, func(device domain.GPU) bool { return device.Minor == minor }) || slices.Contains(g.Squatted, minor) {
			return nil, domain.Shortage.Mark(fmt.Errorf("the GPU with the minor number %d cannot be had", minor))
		}
	}
	return launch.GPUs, nil
}

// GPUHolds lists the GPUs of the containers that have a process.
func (h *Host) GPUHolds() (holds []domain.GPUHold) {
	for _, g := range h.Groups {
		for _, minor := range g.GPUs {
			if g.Alive() {
				holds = append(holds, domain.GPUHold{Minor: minor, Placement: domain.Placement{Container: g.ID, Tenant: domain.Tenant{UID: g.Tenant.UID}}})
			}
		}
	}
	return holds
}

// SquatGPU has another node claim a GPU, unless a container has it. It reports whether that was done.
func (h *Host) SquatGPU(minor domain.GPUMinor) bool {
	if slices.ContainsFunc(h.GPUHolds(), func(hold domain.GPUHold) bool { return hold.Minor == minor }) {
		return false
	}
	h.GPUs.Squatted = append(h.GPUs.Squatted, minor)
	return true
}
