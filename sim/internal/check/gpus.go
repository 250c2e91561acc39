package check

import (
	"slices"
	"strings"

	"bobbin/domain"
	"bobbin/sim/internal/host"
)

// leasing requires that a launch's GPUs are stored, and as many as its token says. An update counts only from the next lease.
func (n *Node) leasing(launch *domain.Launch) {
	c, asked := n.container(launch.Container), launch.Capacity.GPUs()
	record, _ := n.store.Records[launch.Subject()].(domain.ContainerRecord)
	switch {
	case record.State == domain.ContainerLaunching && !slices.Equal(record.GPUs, launch.GPUs), record.State < domain.ContainerLaunching:
		n.Fail(GPUs, "%s is launched with the GPUs %v, and the store has %v", c.id, launch.GPUs, record.GPUs)
	case len(launch.GPUs) != asked && n.config.GPUs != nil && !n.everWithoutGPUs && c.course == nil:
		n.Fail(GPUs, "%s asks for %d GPUs, and is launched with %d", c.id, asked, len(launch.GPUs))
	}
	c.asksGPUs = true
}

// sharing requires that no other container with a process can open a group's GPUs.
func (n *Node) sharing(g *host.Group) {
	if len(slices.Compact(slices.Sorted(slices.Values(g.GPUs)))) != len(g.GPUs) {
		n.Fail(GPUs, "%s has one GPU twice, in %v", g.ID, g.GPUs)
	}
	for _, hold := range n.host.GPUHolds() {
		if hold.Container != g.ID && slices.Contains(g.GPUs, hold.Minor) {
			n.Fail(GPUs, "%s gets the GPU %d while %s has a process with it", g.ID, hold.Minor, hold.Container)
		}
	}
}

// OfferedGPUs counts those that the node's process was started with.
func (n *Node) OfferedGPUs() int {
	if n.config.GPUs == nil {
		return 0
	}
	return len(n.config.GPUs.Devices)
}

// AskingForAllGPUs tells of a container that is alone on the node, and so must not end for want of one.
func (n *Node) AskingForAllGPUs(id domain.ContainerID) { n.container(id).owedGPUs = true }

func (n *Node) owingGPUs(c *container, outcome *domain.Outcome) {
	if !c.ran && strings.Contains(outcome.Diagnostics, "GPU") {
		n.Fail(GPUs, "a GPU has been lost, since %s asks an idle node for all and is told: %s", c.id, outcome.Diagnostics)
	}
}
