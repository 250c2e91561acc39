// Package keeper runs a node's share of looking after the registry, in real time and apart from its containers.
package keeper

import (
	"bobbin/adapters/internal/pause"

	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"bobbin/domain"
	"bobbin/ports/registrar"
)

const (
	// sweepPause lets a burst of containers share one look at their submitter's home.
	sweepPause = 200 * time.Millisecond
	// complaintLife is how long a complaint is not repeated.
	complaintLife = 10 * time.Minute
)

// Service is a [bobbin/ports.Observer], by which it learns of the node's own containers.
type Service struct {
	client *registrar.Client
	keeper *registrar.Keeper
	log    *slog.Logger
	wake   chan struct{}

	mutex     sync.Mutex
	ended     registrar.Ended
	said      map[string]bool
	saidSince time.Time
}

// New returns a service that does nothing until it is run.
func New(client *registrar.Client, options registrar.KeeperOptions, log *slog.Logger) *Service {
	return &Service{client: client, keeper: registrar.NewKeeper(client, options), log: log, wake: make(chan struct{}, 1)}
}

// Observe implements [bobbin/ports.Observer].
func (s *Service) Observe(_ time.Time, _ domain.Event, effects []domain.Effect) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.ended.Note(effects) {
		select {
		case s.wake <- struct{}{}:
		default:
		}
	}
}

// Run returns when ctx ends.
func (s *Service) Run(ctx context.Context) {
	var sweeper sync.WaitGroup
	defer sweeper.Wait()
	sweeper.Go(func() { s.sweep(ctx) })
	for held := false; ; {
		report, err := s.keeper.Tend(ctx)
		if now := s.keeper.InOffice(); now != held {
			held = now
			s.log.Info("registry keeper", "elected", held)
		}
		s.tell(ctx, report, err)
		if !pause.For(ctx, registrar.Tick) {
			return
		}
	}
}

func (s *Service) sweep(ctx context.Context) {
	for {
		select {
		case <-s.wake:
		case <-ctx.Done():
			return
		}
		s.mutex.Lock()
		ended := s.ended
		s.ended = registrar.Ended{}
		s.mutex.Unlock()
		report, err := s.client.PurgeContainers(ctx, ended)
		s.tell(ctx, report, err)
		pause.For(ctx, sweepPause)
	}
}

func (s *Service) tell(ctx context.Context, report registrar.PurgeReport, err error) {
	for _, path := range report.Purged {
		s.log.Info("registry record purged", "path", string(path))
	}
	for _, finding := range report.Skipped {
		if path := fmt.Sprintf("%.500s", finding.Path); s.isNews(path) {
			s.log.Warn("registry node skipped", "path", path, "cause", finding.Problem)
		}
	}
	if err != nil && ctx.Err() == nil && s.isNews(err.Error()) {
		s.log.Warn("cannot keep the registry; retrying", "cause", err)
	}
}

// isNews also bounds how much of the log a user's records can take.
func (s *Service) isNews(complaint string) bool {
	const most = 100
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if time.Since(s.saidSince) > complaintLife {
		s.said, s.saidSince = map[string]bool{}, time.Now()
	}
	if s.said[complaint] || len(s.said) >= most {
		return false
	}
	s.said[complaint] = true
	return true
}
