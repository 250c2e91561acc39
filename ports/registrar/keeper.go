package registrar

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"time"

	"bobbin/domain"
	"bobbin/domain/registry"
	"bobbin/ports"
)

// Tick is how often [Keeper.Tend] should be called.
const Tick = time.Second

const (
	// A pass over all homes comes this often, or so seldom that passes take a twentieth of the time.
	passEvery = 5 * time.Second
	passShare = 20
)

// KeeperOptions are a [Keeper]'s.
type KeeperOptions struct {
	Election   ports.Election
	Roster     ports.Roster
	Now        func() time.Time
	NodeExpiry time.Duration
}

// Keeper makes homes and purges records, while its node is the elected one. Nothing that it does is harmful if two do it.
type Keeper struct {
	client  *Client
	options KeeperOptions
	term    *term // nil out of office
}

// term is what a keeper has learnt since it was elected.
type term struct {
	// submitters has the users of the applications that were live at the last look.
	submitters map[domain.AppID]string
	housed     map[string]bool
	lastPass   time.Time
	pause      time.Duration
	ration     ration
}

// NewKeeper returns one that is out of office.
func NewKeeper(client *Client, options KeeperOptions) *Keeper {
	return &Keeper{client: client, options: options}
}

// InOffice reports whether the last call of Tend found it elected.
func (k *Keeper) InOffice() bool { return k.term != nil }

// Tend does what is due. After an error, the next call takes it up again.
func (k *Keeper) Tend(ctx context.Context) (PurgeReport, error) {
	elected, err := k.options.Election.Campaign(ctx)
	if errors.Is(err, fs.ErrNotExist) || elected && k.term == nil { // the office lies beneath a root
		err = k.client.Init(ctx)
	}
	if err != nil || !elected {
		k.term = nil
		return PurgeReport{}, err
	}
	if k.term == nil {
		k.term = &term{ration: ration{misses: map[claim]miss{}}}
	}
	live, err := k.options.Roster.LiveApps(ctx)
	if err != nil {
		return PurgeReport{}, err
	}
	now, t := k.options.Now(), k.term
	purge := PurgeOptions{Roster: k.options.Roster, Now: now, NodeExpiry: k.options.NodeExpiry, Homes: t.bereaved(live), ration: &t.ration}
	if since := now.Sub(t.lastPass); since >= t.pause || since < 0 {
		purge.Homes = nil
	}
	homeless := k.house(ctx, live)
	report, err := k.client.Purge(ctx, purge)
	if err != nil {
		t.pause = 0
	} else if purge.Homes == nil {
		t.lastPass, t.pause = now, max(passEvery, min(passShare*k.options.Now().Sub(now), time.Hour))
	}
	if errors.Is(err, fs.ErrNotExist) { // someone has removed a root, and so the homes
		k.term = nil
	}
	report.Skipped = append(report.Skipped, homeless...)
	return report, err
}

// bereaved returns the homes of those whose applications have left the list, and is never nil.
func (t *term) bereaved(live []registry.AppState) []registry.Path {
	gone := t.submitters
	t.submitters = make(map[domain.AppID]string, len(live))
	for _, app := range live {
		if _, known := gone[app.ID]; !known {
			delete(t.housed, app.User) // each new application gets a look, in case the home was removed
		}
		t.submitters[app.ID] = app.User
		delete(gone, app.ID)
	}
	t.ration.ended = gone
	return homesOf(slices.Collect(maps.Values(gone)))
}

func (k *Keeper) house(ctx context.Context, live []registry.AppState) (failures []Finding) {
	housed := make(map[string]bool, len(k.term.housed))
	for _, app := range live {
		if _, tried := housed[app.User]; tried {
			continue
		}
		if housed[app.User] = k.term.housed[app.User]; housed[app.User] {
			continue
		}
		_, err := k.client.MakeHome(ctx, app.User)
		if housed[app.User] = err == nil; err != nil {
			failures = append(failures, Finding{Path: registry.Users, Problem: err.Error()})
		}
	}
	k.term.housed = housed
	return failures
}
