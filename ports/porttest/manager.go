package porttest

import (
	"slices"
	"testing"

	"bobbin/domain"
	"bobbin/ports"
)

// Cluster is the harness for a [ports.ResourceManager].
type Cluster struct {
	// Manager speaks for a node that the ResourceManager has not heard of.
	Manager ports.ResourceManager
	Wait    Wait
}

// ResourceManager is the contract of [ports.ResourceManager].
func ResourceManager(t *testing.T, newCluster func(*testing.T) Cluster) {
	for _, c := range []struct {
		name string
		run  func(*member)
	}{
		{"response ids count up from each registration", responseIDs},
		{"one id behind replays the answer and discards the report", replay},
		{"a stranger must resync", func(m *member) { equal(m.t, "the action", m.beat().Action, domain.ActionResync) }},
		{"any other id means resync", wrongResponseID},
		{"an unknown application is finished, once", unknownApp},
		{"its container is killed once, and it is finished for as long as that is reported", unknownContainer},
		{"a node that has left must resync", unregister},
	} {
		t.Run(c.name, func(t *testing.T) { c.run(&member{Cluster: newCluster(t), t: t}) })
	}
}

// member plays a node's core.
type member struct {
	Cluster
	t      *testing.T
	report domain.Report
	// killed and finished are the orders of all answers, and last is the latest answer.
	killed   []domain.ContainerID
	finished []domain.AppID
	last     domain.Orders
}

func (m *member) register(running ...domain.AppID) domain.Admission {
	m.t.Helper()
	admission, err := m.Manager.Register(m.t.Context(), domain.Registration{Capacity: domain.Capacity{MemoryMB: 4096, VCores: 4}, Apps: running})
	if err != nil || admission.Rejected || admission.ManagerID == 0 {
		m.t.Fatalf("register: %+v, %v", admission, err)
	}
	m.report.ResponseID = 0
	return admission
}

func (m *member) send(report domain.Report) domain.Orders {
	m.t.Helper()
	orders, err := m.Manager.Heartbeat(m.t.Context(), report)
	must(m.t, err)
	return orders
}

func (m *member) beat() domain.Orders {
	m.t.Helper()
	m.last = m.send(m.report)
	m.report.ResponseID = m.last.ResponseID
	m.killed, m.finished = append(m.killed, m.last.Kill...), append(m.finished, m.last.Finish...)
	return m.last
}

func running(id domain.ContainerID) domain.ContainerStatus {
	return domain.ContainerStatus{ID: id, Phase: domain.PhaseRunning, Capacity: domain.Capacity{MemoryMB: 1024, VCores: 1}}
}

// reportUntilKilled also shows that all earlier reports have been dealt with. Of an unknown
// application, Hadoop has only the first container killed, so each needs its own.
func (m *member) reportUntilKilled(id domain.ContainerID) {
	m.t.Helper()
	m.report.Containers = append(m.report.Containers, running(id))
	m.Wait("the order to kill "+id.String(), func() bool { return slices.Contains(m.beat().Kill, id) })
}

func (m *member) beatUntilResync() {
	m.t.Helper()
	m.Wait("the order to resync", func() bool { return m.beat().Action == domain.ActionResync })
}

func (m *member) countsFromOne() {
	m.t.Helper()
	for want := int32(1); want <= 3; want++ {
		if orders := m.beat(); orders.ResponseID != want || orders.Action != "" || orders.Interval <= 0 {
			m.t.Fatalf("heartbeat %d: %+v", want, orders)
		}
	}
}

func responseIDs(m *member) {
	first := m.register()
	m.countsFromOne()
	equal(m.t, "the second admission", m.register(app(1)), first)
	m.countsFromOne()
}

func replay(m *member) {
	m.register()
	m.reportUntilKilled(container(1, 1))
	behind := domain.Report{ResponseID: m.last.ResponseID - 1, Containers: append(slices.Clone(m.report.Containers), running(container(2, 2)))}
	for range 2 {
		equal(m.t, "the answer", m.send(behind), m.last)
	}
	m.reportUntilKilled(container(3, 3))
	equal(m.t, "kills", m.killed, []domain.ContainerID{container(1, 1), container(3, 3)})
	equal(m.t, "the discarded report's application is finished", slices.Contains(m.finished, app(2)), false)
}

func wrongResponseID(m *member) {
	for _, offset := range []int32{-2, 1} {
		m.register()
		m.countsFromOne()
		equal(m.t, "the action", m.send(domain.Report{ResponseID: m.last.ResponseID + offset}).Action, domain.ActionResync)
		m.beatUntilResync() // the right id no longer helps
	}
	m.register()
	m.countsFromOne()
}

func unknownApp(m *member) {
	m.register(app(1))
	m.Wait("the order to finish", func() bool { return len(m.beat().Finish) > 0 })
	m.countsOn()
	equal(m.t, "finished", m.finished, []domain.AppID{app(1)})
}

func (m *member) countsOn() {
	m.t.Helper()
	for range 3 {
		want := m.last.ResponseID + 1
		equal(m.t, "the response id", m.beat().ResponseID, want)
	}
}

func unknownContainer(m *member) {
	m.register()
	m.reportUntilKilled(container(1, 1))
	m.reportUntilKilled(container(2, 2))
	m.Wait("another order to finish", func() bool { return slices.Contains(m.beat().Finish, app(1)) })
	equal(m.t, "kills", m.killed, []domain.ContainerID{container(1, 1), container(2, 2)})
}

func unregister(m *member) {
	must(m.t, m.Manager.Unregister(m.t.Context()))
	m.register()
	m.countsFromOne()
	must(m.t, m.Manager.Unregister(m.t.Context()))
	m.beatUntilResync()
	must(m.t, m.Manager.Unregister(m.t.Context()))
	m.register()
	m.countsFromOne()
}
