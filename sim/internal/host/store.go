package host

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"bobbin/domain"
	"bobbin/ports"
	"bobbin/sim/internal/fault"
)

// Store is a [ports.Store] in memory. What it holds is durable: a commit that a crash cuts off was either made or not.
type Store struct {
	fault.Mishap
	// Disk, unless nil, is the one that it shares with tenants. It has no room in reserve there.
	Disk     *Disk
	Records  map[domain.Subject]domain.Record
	Launches map[domain.LaunchHandle]*ports.LaunchContext
}

// commitBytes is the room that a commit needs.
const commitBytes = 2 << 20

// NewStore returns an empty store.
func NewStore() *Store {
	const usualRecords = 48
	return &Store{Records: make(map[domain.Subject]domain.Record, usualRecords), Launches: map[domain.LaunchHandle]*ports.LaunchContext{}}
}

// Load implements [ports.Store].
func (s *Store) Load(context.Context) (ports.Stored, error) {
	if _, _, err := s.Outcome(); err != nil {
		return ports.Stored{}, err
	}
	stored := ports.Stored{Launches: maps.Clone(s.Launches)}
	subjects := slices.AppendSeq(make([]domain.Subject, 0, len(s.Records)), maps.Keys(s.Records))
	slices.SortFunc(subjects, domain.Subject.Compare)
	stored.Records = slices.Grow(stored.Records, len(subjects))
	for _, subject := range subjects {
		stored.Records = append(stored.Records, s.Records[subject])
	}
	return stored, nil
}

// Commit implements [ports.Store].
func (s *Store) Commit(_ context.Context, writes []ports.Write) error {
	_, whole, err := s.Outcome()
	if !whole {
		return err
	}
	if s.Disk != nil && s.Disk.Broken {
		return errBroken
	} else if s.Disk != nil && s.Disk.isTooFullFor(Size{Bytes: commitBytes}) {
		return errFull
	}
	for _, write := range writes {
		switch write.Effect.(type) {
		case domain.Save, domain.Erase, domain.KeepLaunch, domain.DropLaunch:
		default:
			return fmt.Errorf("%T is not a write", write.Effect)
		}
	}
	for _, write := range writes {
		switch e := write.Effect.(type) {
		case domain.Save:
			s.Records[e.Record.Subject()] = e.Record
		case domain.Erase:
			delete(s.Records, e.Subject)
		case domain.KeepLaunch:
			s.Launches[e.Handle] = write.Launch
		case domain.DropLaunch:
			delete(s.Launches, e.Handle)
		}
	}
	return err
}
