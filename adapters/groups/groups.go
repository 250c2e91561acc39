// Package groups finds a submitter's groups through Hadoop's group mappings: static overrides, the host, and LDAP.
// Unlike Hadoop, it never takes a source's failure for an empty list.
package groups

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/benbjohnson/clock"
	"golang.org/x/sync/singleflight"
)

// Options configures a [Mapping].
type Options struct {
	// Static answers for its users in place of all sources.
	Static map[string][]string
	// Sources are asked in order. Unless Combined, the first that knows a group answers.
	Sources  []Source
	Combined bool
	// Keep is how long an answer is cached, and KeepEmpty how long one without a group is. A failure never is.
	Keep, KeepEmpty time.Duration
}

// Source is a directory or, if that is nil, this host's accounts.
type Source struct {
	LDAP *LDAP
	// Upper and Lower change the case of the groups' names.
	Upper, Lower bool
}

// Mapping implements [ports.Groups]. It is safe for concurrent use, and connects to nothing between look-ups.
type Mapping struct {
	options Options
	clock   clock.Clock
	asking  singleflight.Group
	mutex   sync.Mutex
	cached  map[string]answer
}

type answer struct {
	groups []string
	until  time.Time
}

// New returns a mapping with an empty cache.
func New(options Options) *Mapping {
	return &Mapping{options: options, clock: clock.New(), cached: map[string]answer{}}
}

// Groups implements [ports.Groups]. The caller must not change what it returns.
func (m *Mapping) Groups(ctx context.Context, user string) ([]string, error) {
	if groups, static := m.options.Static[user]; static {
		return groups, nil
	}
	// One caller's giving up must not fail the others. Each source has its own time limits.
	shared := context.WithoutCancel(ctx)
	select {
	case result := <-m.asking.DoChan(user, func() (any, error) { return m.recall(shared, user) }):
		return result.Val.([]string), result.Err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func (m *Mapping) recall(ctx context.Context, user string) ([]string, error) {
	m.mutex.Lock()
	known := m.cached[user]
	m.mutex.Unlock()
	if m.clock.Now().Before(known.until) {
		return known.groups, nil
	}
	groups, err := m.ask(ctx, user)
	if err != nil {
		return nil, err
	}
	now, keep := m.clock.Now(), m.options.Keep
	if len(groups) == 0 {
		keep = m.options.KeepEmpty
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	maps.DeleteFunc(m.cached, func(_ string, a answer) bool { return !now.Before(a.until) })
	m.cached[user] = answer{groups: groups, until: now.Add(keep)}
	return groups, nil
}

func (m *Mapping) ask(ctx context.Context, user string) (all []string, err error) {
	for _, source := range m.options.Sources {
		groups, err := source.groups(ctx, user)
		if err != nil {
			return nil, err
		}
		if all = append(all, groups...); len(all) > 0 && !m.options.Combined {
			break
		}
	}
	slices.Sort(all)
	return slices.Compact(all), nil
}

func (s Source) groups(ctx context.Context, user string) (groups []string, err error) {
	if s.LDAP != nil {
		groups, err = s.LDAP.groups(ctx, user)
	} else {
		groups, err = hostGroups(ctx, user)
	}
	for i, name := range groups {
		if s.Upper {
			groups[i] = strings.ToUpper(name)
		} else if s.Lower {
			groups[i] = strings.ToLower(name)
		}
	}
	return groups, err
}
