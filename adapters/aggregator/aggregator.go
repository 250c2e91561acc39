// Package aggregator uploads applications' logs to where "yarn logs" and the history servers read them.
package aggregator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"
	"time"

	"github.com/benbjohnson/clock"

	"bobbin/adapters/internal/dfs"
	"bobbin/adapters/internal/filestore"
	"bobbin/adapters/kerberos"
	"bobbin/domain"
	"bobbin/ports"
)

// Options configures an [Aggregator].
type Options struct {
	// FileSystems are Hadoop's settings for file systems, with variables expanded.
	FileSystems map[string]string
	// Layout, unless empty, takes the place of the one that the ResourceManager's version has.
	Layout Layout
	// Root and Suffix are the [Location] of every layout but [Plain], whose releases read it from other settings.
	Root, Suffix string
	Plain        Location
	// User makes the root if it is missing, and gives it to Group unless that is empty.
	User, Group string
	// Node is the node's id, as host:port.
	Node     string
	Format   Format
	Compress bool
	// Rolling puts the time in every file's name, as Hadoop's node does once it has an interval for rolling.
	Rolling bool
	// MaxFiles is how many of this node's files an application that rolls may have. Zero means no bound.
	MaxFiles int
	// Stall is how long one call to a file system, or one read of a log, may take. Zero means two minutes.
	Stall time.Duration
	// clock dates rolling uploads. Nil means the system's.
	clock clock.Clock
}

// Check says why nothing can be uploaded with these options, if that is so. It connects to nothing.
func (o Options) Check() error {
	return filestore.Check(o.locationIn(o.Layout).Root, o.FileSystems)
}

// Aggregator is a [ports.Aggregator] and a [ports.SavedLogs]. It is safe for concurrent use, and holds nothing between uploads.
type Aggregator struct {
	options Options
	login   *kerberos.Login
	logs    ports.Logs
	stores  filestore.Client

	searches chan struct{}
	// decoding is held over an index, which takes many times its size.
	decoding sync.Mutex
}

// New returns an Aggregator that reads through logs. The login, unless nil, is that of the options' user.
func New(logs ports.Logs, options Options, login *kerberos.Login) *Aggregator {
	options.clock = cmp.Or(options.clock, clock.New())
	return &Aggregator{options: options, login: login, logs: logs, stores: filestore.New(options.FileSystems, options.Stall), searches: make(chan struct{}, mostSearches)}
}

// upload is one request on its way.
type upload struct {
	*Aggregator
	domain.AggregateLogs
	chosen []ports.ContainerLogs
	saved  []ports.LogFile
	missed []error
	// unlisted is how many of missed are from before any attempt.
	unlisted int
}

func (u *upload) scope() ports.LogScope {
	return ports.LogScope{App: u.App, Tenant: u.Tenant, Whole: true, Shunned: u.Shunned}
}

func (u *upload) isRolling() bool { return u.Stamp.IsZero() }

func (u *upload) miss(log ports.LogFile, why error) {
	u.missed = append(u.missed, fmt.Errorf("%q of %s: %w", log.Name, log.Container, why))
}

// mayPass reports whether a later upload could read what this one could not.
func mayPass(err error) bool { return !domain.Hopeless.Marks(err) }

func countFiles(containers []ports.ContainerLogs) (count int) {
	for _, container := range containers {
		count += len(container.Files)
	}
	return count
}

// AggregateLogs implements [ports.Aggregator].
func (a *Aggregator) AggregateLogs(ctx context.Context, request domain.AggregateLogs, credentials [][]byte) (domain.SavedLogs, error) {
	u := &upload{Aggregator: a, AggregateLogs: request}
	found, err := a.logs.ListLogs(ctx, u.scope())
	if ctx.Err() != nil || err != nil && len(found) == 0 && mayPass(err) {
		return domain.SavedLogs{}, cmp.Or(context.Cause(ctx), err)
	} else if err != nil {
		u.missed, u.unlisted = []error{err}, 1
	}
	if u.chosen, err = choose(ctx, &request, found); err != nil {
		return domain.SavedLogs{}, err
	}
	saved := domain.SavedLogs{Unwanted: countFiles(found) - countFiles(u.chosen)}
	if len(u.chosen) > 0 {
		saved.Path, err = u.deposit(ctx, dfs.Identity{User: request.Tenant.User, Tokens: credentials})
	}
	if errors.Is(err, fs.ErrPermission) {
		err = domain.Hopeless.Mark(err)
	}
	if err != nil {
		return domain.SavedLogs{}, err
	}
	for _, log := range u.saved {
		saved.Files, saved.Bytes = saved.Files+1, saved.Bytes+log.Size
		if u.isRolling() { // one that stays is only uploaded again
			_, _ = a.logs.RemoveLog(context.WithoutCancel(ctx), u.scope(), log)
		}
	}
	if !u.isRolling() {
		saved.Receipt = ports.Receipt(u.saved)
	}
	saved.Passing = slices.ContainsFunc(u.missed, mayPass)
	if count := len(u.missed); count == 1 {
		saved.Missed = u.missed[0].Error()
	} else if count > 1 {
		saved.Missed = fmt.Sprintf("%v, and %d more", u.missed[0], count-1)
	}
	return saved, nil
}
