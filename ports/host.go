package ports

import (
	"context"
	"fmt"

	"bobbin/domain"
)

// Host is the machine that containers run on. They outlive the node, so any call may come
// from a later node than the launch did. What is not there needs no removing, so that is no error.
type Host interface {
	// Survey is made once, when a node starts.
	Survey(ctx context.Context) (domain.Survey, error)
	// CheckHost fails only for what no tenant can bring about.
	CheckHost(ctx context.Context, check domain.CheckHost) error
	// CheckDisk fails if nothing can be written there for any other reason than a lack of room. The disk is then
	// withdrawn until a check succeeds: it takes no new work, and scrubs leave what it holds to that check.
	CheckDisk(ctx context.Context, check domain.CheckDisk) (domain.Space, error)
	// Weigh writes nothing, and reads only the trees of the occupants that it is given. It leaves out weights of zero.
	Weigh(ctx context.Context, weigh domain.Weigh) (domain.Weighing, error)
	// WatchTags returns once the file has been read with another version than the one that is known. From then on,
	// launches and fetches can carry each tag of its mapping, and of every earlier one. A broken file has a version too.
	WatchTags(ctx context.Context, watch domain.WatchTags) (domain.TagFile, error)

	// Claim fails if another node on the host holds the uid, or if something of a former tenant cannot be removed.
	Claim(ctx context.Context, claim domain.Claim) error
	// Scrub succeeds only if the uid then has no process and no file.
	Scrub(ctx context.Context, scrub domain.Scrub) error

	// Fetch makes an entry. Once it has returned, even with an error, nothing writes to the entry.
	Fetch(ctx context.Context, fetch domain.Fetch, credentials []byte) (domain.Download, error)
	DropOriginal(ctx context.Context, drop domain.DropOriginal) error
	RemoveResource(ctx context.Context, remove domain.RemoveResource) error

	// Launch starts the command at most once between a boot and the container's removal or reset.
	Launch(ctx context.Context, launch domain.Launch, secrets *LaunchContext) error
	// Await returns once the command has ended or, if it is asked to, once no process is left. For one that was never launched, the exit is lost.
	Await(ctx context.Context, await domain.Await) (domain.Exit, error)
	// Measure answers in the order of the request, and leaves out the containers that have no process.
	Measure(ctx context.Context, measure domain.Measure) ([]domain.Measurement, error)
	// SendSignal succeeds if there is no process to signal.
	SendSignal(ctx context.Context, signal domain.SendSignal) error
	// Resize succeeds if the container has no process.
	Resize(ctx context.Context, resize domain.Resize) error
	// LinkResources fails if a target or the working directory has gone.
	LinkResources(ctx context.Context, link domain.LinkResources) error
	// ResetContainer fails while the container has a process. Afterwards it counts as never launched.
	ResetContainer(ctx context.Context, reset domain.ResetContainer) error
	RemoveContainer(ctx context.Context, remove domain.RemoveContainer) error

	ThinApp(ctx context.Context, thin domain.ThinApp) error
	RemoveApp(ctx context.Context, remove domain.RemoveApp) error
	HandOverApp(ctx context.Context, handOver domain.HandOverApp) error
	RemoveKeptApp(ctx context.Context, remove domain.RemoveKeptApp) error
	HandOverLogs(ctx context.Context, handOver domain.HandOverLogs) (int64, error)
	// RemoveLogs fails as [domain.Unsaved] if it has left files that a receipt does not cover.
	RemoveLogs(ctx context.Context, remove domain.RemoveLogs) error
}

var hostRoutes = []Route{
	tell(LaneAccount, Waits, Host.Claim),
	tell(LaneDelete, Proceeds, Host.Scrub),
	confide(LaneFetch, Fails, Host.Fetch, Secrets.bestTokens),
	tell(LaneDelete, Proceeds, Host.RemoveResource),
	tell(LaneDelete, Fails, Host.DropOriginal), // the next start may make the upload again
	ask(LaneDisk, Proceeds, Host.CheckDisk),
	ask(LaneDisk, Proceeds, Host.Weigh),
	tell(LaneDisk, Proceeds, Host.CheckHost),
	ask(LaneAwait, Proceeds, Host.WatchTags),
	ask(LaneMonitor, Proceeds, Host.Measure),
	launch(LaneLaunch, Fails, Host.Launch),
	ask(LaneAwait, Proceeds, Host.Await),
	tell(LaneSignal, Proceeds, Host.SendSignal),
	tell(LaneSignal, Fails, Host.Resize),
	tell(LaneLaunch, Fails, Host.LinkResources),
	tell(LaneLaunch, Fails, Host.ResetContainer),
	tell(LaneDelete, Proceeds, Host.RemoveContainer),
	tell(LaneDelete, Proceeds, Host.ThinApp),
	tell(LaneDelete, Proceeds, Host.RemoveApp),
	tell(LaneDelete, Proceeds, Host.HandOverApp),
	tell(LaneDelete, Proceeds, Host.RemoveKeptApp),
	ask(LaneDelete, Proceeds, Host.HandOverLogs),
	tell(LaneDelete, Proceeds, Host.RemoveLogs),
}

// Warden is a [Host] as a node reaches it. All calls pass through one method, for a gate or a socket to wrap.
type Warden interface {
	Survey(ctx context.Context) (domain.Survey, error)
	// Do returns nil, or the result of a [domain.Question].
	Do(ctx context.Context, call domain.Call, secrets Secrets) (any, error)
}

// Dispatch returns a warden that hands each call to a host's method for it, and refuses those that are no host's.
func Dispatch(host Host) Warden { return dispatcher{host} }

type dispatcher struct{ Host }

func (d dispatcher) Do(ctx context.Context, call domain.Call, secrets Secrets) (any, error) {
	route := RouteOf(call.Op())
	if route == nil || !route.OnHost {
		return nil, fmt.Errorf("a host does not do %q", call.Op())
	}
	return route.do(ctx, d.Host, call, secrets)
}
