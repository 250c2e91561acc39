package fault

import (
	"cmp"
	"slices"
	"time"

	"bobbin/domain"
	"bobbin/ports"
)

// Op is a kind of call that a fault can strike: an index of [OpNames].
type Op uint8

// The calls that have no route. Those that have one follow them.
const (
	Load Op = iota
	Commit
	AskRegistry
	AskManager
	firstRoute
)

// The calls that are made to a node.
var (
	Start  = firstRoute + Op(len(ports.Routes))
	Stop   = Start + 1
	Status = Start + 2
	Signal = Start + 3
	Update = Start + 4
	Revise = Start + 5
	// Enrol is an executor's registration with a service.
	Enrol = Start + 6
	// Notify goes the other way, to the JVM of Java services.
	Notify = Start + 7
)

// mostOps is room for all of them.
const mostOps = 64

// OpNames are the calls' names in scenarios.
var OpNames = slices.Concat([]string{"load", "commit", "ask-registry", "ask-rm"}, routeNames(), []string{"start", "stop", "status", "signal", "update", "revise", "enrol", "notify"})

func routeNames() (names []string) {
	for _, route := range ports.Routes {
		names = append(names, string(route.Op))
	}
	return names
}

// Of returns the kind of a call that has a route.
func Of(op domain.Op) Op { return Op(slices.Index(OpNames, string(op))) }

// OnRoute returns the kind of a route's calls.
func OnRoute(route *ports.Route) Op { return firstRoute + Op(route.Index) }

func (op Op) String() string { return OpNames[op] }

var noRoute ports.Route

func (op Op) route() *ports.Route {
	if op < firstRoute || op >= Start {
		return &noRoute
	}
	return &ports.Routes[op-firstRoute]
}

// ViaWarden reports whether the call needs the warden's process. Uploads do, since it opens their files.
func (op Op) ViaWarden() bool {
	route := op.route()
	return route.OnHost || route.Lane == ports.LaneUpload || route.Lane == ports.LaneLogs
}

// ViaNetwork reports whether the call is a message, which could arrive twice.
func (op Op) ViaNetwork() bool { return op >= Start || op.route().Lane == ports.LaneCluster }

// Duration is how long the call takes when nothing is amiss.
func (op Op) Duration() time.Duration {
	return time.Duration(cmp.Or(slowerMillis[op], 2)) * time.Millisecond
}

var slowerMillis [mostOps]int

func init() {
	for name, millis := range map[domain.Op]int{
		domain.OpFetch: 40, domain.OpPublish: 40, domain.OpAggregateLogs: 40, "load": 10, domain.OpScrub: 10, domain.OpRemoveApp: 10, domain.OpLaunch: 6,
	} {
		slowerMillis[Of(name)] = millis
	}
}
