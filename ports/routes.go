package ports

import (
	"context"
	"errors"
	"slices"

	"bobbin/domain"
)

// Routes has a line for each call. Dispatch, lanes, encodings and the simulator's faults all come from it.
var Routes = slices.Concat(otherRoutes, hostRoutes)

// Route says how one kind of call is made.
type Route struct {
	Op domain.Op
	// Call and Result are zero values of their types. Result is nil unless the call is a [domain.Question].
	Call   domain.Call
	Result any
	Lane   Lane
	// Unstored is what becomes of it while the store has stalled, and the writes before it are not durable.
	Unstored Unstored
	// OnHost means that it goes to the [Warden].
	OnHost bool
	// Confidential means that the call is [domain.Confidential].
	Confidential bool
	// Index is its place in [Routes].
	Index int

	do func(ctx context.Context, party any, call domain.Call, secrets Secrets) (any, error)
}

// Unstored is a way to treat a call whose writes are not durable.
type Unstored uint8

// The ways.
const (
	// Waits is for a call that holds nothing up.
	Waits Unstored = iota
	// Proceeds is for one that is safe if its writes are never made, since it only looks, reports, ends or deletes.
	Proceeds
	// Fails is for one that needs its writes, but whose wait would keep its application's files on the disk.
	Fails
)

// routesByLength spares each call the hashing of its name.
var routesByLength [32][]*Route

func init() {
	for i := range Routes {
		route := &Routes[i]
		route.Index = i
		routesByLength[len(route.Op)] = append(routesByLength[len(route.Op)], route)
	}
}

// RouteOf returns nil for a name that is no call's.
func RouteOf(op domain.Op) *Route {
	for _, route := range routesByLength[len(op)%len(routesByLength)] {
		if route.Op == op {
			return route
		}
	}
	return nil
}

// Secrets travel beside a [domain.Confidential] call, and never reach the core.
type Secrets struct {
	// Launch is for a launch.
	Launch *LaunchContext
	// Tokens is for the others. It has Hadoop token storage files, the freshest first.
	Tokens [][]byte
}

func (s Secrets) allTokens() [][]byte { return s.Tokens }

func (s Secrets) bestTokens() []byte {
	if len(s.Tokens) == 0 {
		return nil
	}
	return s.Tokens[0]
}

// These make a route from a method of a [Host] or of [Parties]. Its signature must fit the call's type.

func tell[P any, C domain.Call](lane Lane, unstored Unstored, method func(P, context.Context, C) error) Route {
	return route(lane, unstored, nil, func(ctx context.Context, party P, call C, _ Secrets) (any, error) {
		return nil, method(party, ctx, call)
	})
}

func ask[P, R any, C domain.Question[R]](lane Lane, unstored Unstored, method func(P, context.Context, C) (R, error)) Route {
	return route(lane, unstored, *new(R), func(ctx context.Context, party P, call C, _ Secrets) (any, error) {
		return method(party, ctx, call)
	})
}

func confide[P, R, S any, C domain.Question[R]](lane Lane, unstored Unstored, method func(P, context.Context, C, S) (R, error), pick func(Secrets) S) Route {
	return route(lane, unstored, *new(R), func(ctx context.Context, party P, call C, secrets Secrets) (any, error) {
		return method(party, ctx, call, pick(secrets))
	})
}

func launch(lane Lane, unstored Unstored, method func(Host, context.Context, domain.Launch, *LaunchContext) error) Route {
	return route(lane, unstored, nil, func(ctx context.Context, host Host, call domain.Launch, secrets Secrets) (any, error) {
		if secrets.Launch == nil {
			return nil, errors.New("its launch context is missing from the node's store")
		}
		return nil, method(host, ctx, call, secrets.Launch)
	})
}

func route[P any, C domain.Call](lane Lane, unstored Unstored, result any, do func(context.Context, P, C, Secrets) (any, error)) Route {
	_, onHost := any(new(P)).(*Host)
	_, confidential := any(*new(C)).(domain.Confidential)
	return Route{
		Op: (*new(C)).Op(), Call: *new(C), Result: result, Lane: lane, Unstored: unstored, OnHost: onHost, Confidential: confidential,
		do: func(ctx context.Context, party any, call domain.Call, secrets Secrets) (any, error) {
			return do(ctx, party.(P), call.(C), secrets)
		},
	}
}
