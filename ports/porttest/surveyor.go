package porttest

import (
	"cmp"
	"slices"
	"testing"

	"bobbin/domain"
)

// Surveyor is the contract of [ports.Surveyor].
func Surveyor(t *testing.T, newMachine func(*testing.T) Machine) {
	runCases(t, newMachine, []hostCase{
		{"a new machine has only a boot, which a restart keeps", surveyNew},
		{"public entries are listed, complete or not", surveyPublic},
	}, []hostCase{
		{"a uid is occupied from its claim to its scrub", surveyOccupied},
	})
}

func (m *trial) survey() domain.Survey {
	m.t.Helper()
	m.restart()
	survey, err := m.host.Survey(m.t.Context())
	must(m.t, err)
	return survey
}

func surveyNew(m *trial) {
	first := m.survey()
	if first.Boot == "" || len(first.Occupied) > 0 || len(first.Public) > 0 {
		m.t.Errorf("a new machine has %+v", first)
	}
	equal(m.t, "the boot", m.survey().Boot, first.Boot)
}

func surveyPublic(m *trial) {
	m.claim(m.alice)
	whole, partial := m.entry(1, domain.Public, m.alice), m.entry(2, domain.Public, m.alice)
	m.fetch(whole)
	m.fetchMissing(partial)
	m.fetch(m.entry(3, domain.Application, m.alice))
	twice(m, m.host.RemoveResource, domain.RemoveResource{Entry: m.fetch(m.entry(4, domain.Public, m.alice))})
	listed := m.survey().Public
	slices.SortFunc(listed, func(a, b domain.CacheEntry) int { return cmp.Compare(a.ID, b.ID) })
	whole.Name, partial.Name = "", ""
	equal(m.t, "the public cache", listed, []domain.CacheEntry{whole, partial})
	for _, entry := range listed {
		twice(m, m.host.RemoveResource, domain.RemoveResource{Entry: entry})
	}
	equal(m.t, "entries after their removal as listed", len(m.survey().Public), 0)
}

func surveyOccupied(m *trial) {
	m.claim(m.alice, m.bob)
	m.run(m.alice, container(1, 1))
	equal(m.t, "occupied", m.survey().Occupied, []domain.UID{m.alice.UID, m.bob.UID})
	m.scrub(m.alice)
	equal(m.t, "occupied", m.survey().Occupied, []domain.UID{m.bob.UID})
}
