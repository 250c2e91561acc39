package porttest

import (
	"testing"

	"bobbin/domain"
)

func gpuCases(t *testing.T, newMachine func(*testing.T) Machine) {
	if newMachine(t).OfferGPUs != nil {
		runCases(t, newMachine, []hostCase{
			{"a survey has the GPUs of containers with a process", surveyGPUs},
			{"a GPU that is not offered is a shortage, unless the launch was made", launchWithoutGPUs},
		}, nil)
	}
}

func (m *trial) launchWithGPUs(id domain.ContainerID, asked int, minors ...domain.GPUMinor) error {
	launch := domain.Launch{
		Placement: domain.Placement{Container: id, Tenant: m.alice}, LocalDirs: m.LocalDirs, LogDirs: m.LogDirs,
		Capacity: domain.Capacity{}.WithGPUs(asked), GPUs: minors,
	}
	return Launch(m.t.Context(), m.host, launch, m.Command(id, Program{Waits: true}))
}

func (m *trial) offerGPUs(minors ...domain.GPUMinor) {
	var devices []domain.GPU
	for index, minor := range minors {
		devices = append(devices, domain.GPU{Index: index, Minor: minor})
	}
	m.OfferGPUs(devices)
	m.restart()
}

func (m *trial) finish(id domain.ContainerID) {
	m.t.Helper()
	m.Wait("the program to run", func() bool { return m.Runs(id) > 0 })
	m.Release(id)
	m.awaits(domain.Placement{Container: id, Tenant: m.alice}, domain.Exit{})
}

func surveyGPUs(m *trial) {
	m.offerGPUs(1, 2, 3)
	m.claim(m.alice)
	for _, id := range []domain.ContainerID{container(1, 1), container(1, 2)} { // the first has ended, and is not removed
		must(m.t, m.launchWithGPUs(id, 2, 1, 3))
		must(m.t, m.launchWithGPUs(id, 2, 1, 3))
		m.restart()
		at := domain.Placement{Container: id, Tenant: domain.Tenant{UID: m.alice.UID}}
		equal(m.t, "the GPUs in use", m.survey().GPUs, []domain.GPUHold{{Minor: 1, Placement: at}, {Minor: 3, Placement: at}})
		m.finish(id)
		equal(m.t, "the GPUs in use afterwards", len(m.survey().GPUs), 0)
	}
}

func launchWithoutGPUs(m *trial) {
	m.offerGPUs(1, 2)
	m.claim(m.alice)
	must(m.t, m.launchWithGPUs(container(1, 1), 1, 2))
	m.offerGPUs(1)
	must(m.t, m.launchWithGPUs(container(1, 1), 1, 2))
	m.finish(container(1, 1))
	equal(m.t, "a GPU that is not offered is a shortage", domain.Shortage.Marks(m.launchWithGPUs(container(1, 2), 1, 2)), true)
	equal(m.t, "a want of any is a shortage", domain.Shortage.Marks(m.launchWithGPUs(container(1, 3), 1)), true)
	equal(m.t, "their runs", m.Runs(container(1, 2))+m.Runs(container(1, 3)), 0)
}
