package ports

import (
	"context"

	"bobbin/domain"
)

// Parties are those who carry out a node's calls.
type Parties struct {
	Host    Warden
	Manager ResourceManager
	// Publisher is needed only with [domain.Config.SharedCache].
	Publisher Publisher
	// Aggregator is needed only with [domain.Config.Aggregation].
	Aggregator Aggregator
	// Groups is needed only with [domain.Config.Tagging].
	Groups Groups
	// Scripts is needed only with [domain.Config.Probes].
	Scripts Scripts
}

// Publisher uploads to the shared cache.
type Publisher interface {
	// Publish succeeds only if the cache's manager then knows the bytes. It fails for an entry that is not whole.
	Publish(ctx context.Context, publish domain.Publish) (domain.Publication, error)
}

// Aggregator uploads logs to where the cluster keeps them.
type Aggregator interface {
	// AggregateLogs has saved what it returns durably. It deletes a file only after saving it.
	// The credentials are Hadoop token storage files, the freshest first.
	AggregateLogs(ctx context.Context, upload domain.AggregateLogs, credentials [][]byte) (domain.SavedLogs, error)
}

// Groups knows the groups of submitters, who need have no account on the host.
type Groups interface {
	// Groups returns none for a user whom the source does not know. If the source gave no clear answer, it fails.
	Groups(ctx context.Context, user string) ([]string, error)
}

// Scripts runs the operator's scripts.
type Scripts interface {
	// RunScript fails if the script cannot be started or outlasts its time. An exit code is no failure.
	RunScript(ctx context.Context, run domain.RunScript) (domain.ScriptResult, error)
}

var otherRoutes = []Route{
	ask(LaneCluster, Proceeds, (*Parties).register),
	ask(LaneCluster, Proceeds, (*Parties).heartbeat),
	tell(LaneCluster, Proceeds, (*Parties).unregister),
	ask(LaneGroups, Proceeds, (*Parties).lookUpGroups),
	ask(LaneDisk, Proceeds, (*Parties).runScript),
	ask(LaneUpload, Fails, (*Parties).publish),
	confide(LaneLogs, Fails, (*Parties).aggregate, Secrets.allTokens),
}

// Do makes a call by its route, and returns nil or the result of a [domain.Question].
func (p *Parties) Do(ctx context.Context, route *Route, call domain.Call, secrets Secrets) (any, error) {
	if route.OnHost {
		return p.Host.Do(ctx, call, secrets)
	}
	return route.do(ctx, p, call, secrets)
}

func (p *Parties) register(ctx context.Context, call domain.Register) (domain.Admission, error) {
	return p.Manager.Register(ctx, call.Registration)
}

func (p *Parties) heartbeat(ctx context.Context, call domain.Heartbeat) (domain.Orders, error) {
	return p.Manager.Heartbeat(ctx, call.Report)
}

func (p *Parties) unregister(ctx context.Context, _ domain.Unregister) error {
	return p.Manager.Unregister(ctx)
}

func (p *Parties) publish(ctx context.Context, call domain.Publish) (domain.Publication, error) {
	return p.Publisher.Publish(ctx, call)
}

func (p *Parties) aggregate(ctx context.Context, call domain.AggregateLogs, credentials [][]byte) (domain.SavedLogs, error) {
	return p.Aggregator.AggregateLogs(ctx, call, credentials)
}

func (p *Parties) lookUpGroups(ctx context.Context, call domain.LookUpGroups) ([]string, error) {
	return p.Groups.Groups(ctx, call.User)
}

func (p *Parties) runScript(ctx context.Context, call domain.RunScript) (domain.ScriptResult, error) {
	return p.Scripts.RunScript(ctx, call)
}
