// Package cache declares the lifecycle of a downloaded resource.
package cache

import (
	"github.com/looplab/fsm"

	"bobbin/domain/internal/lifecycle"
)

// State is where a resource is in its life.
type State uint8

// The states.
const (
	New State = iota
	Fetching
	Ready
	Publishing // whole, and on its way to the shared cache
	Trimming   // whole, and losing the archive that was kept for that
	Stale      // offered to nobody, and removed once nothing uses it
	Removing
	Gone
)

// Trigger is what moves a resource on.
type Trigger uint8

// The triggers.
const (
	Fetch Trigger = iota
	Fetched
	Fail
	Discard
	Release
	Remove
	Removed
	Publish
	Published
	Skip
	Trimmed
)

// Lifecycle is the declaration, compiled.
var Lifecycle = lifecycle.Compile[State, Trigger](lifecycle.Declaration{
	Name: "resource",
	States: []string{
		New: "new", Fetching: "fetching", Ready: "ready", Publishing: "publishing", Trimming: "trimming",
		Stale: "stale", Removing: "removing", Gone: "gone",
	},
	Triggers: []string{
		Fetch: "fetch", Fetched: "fetched", Fail: "fail", Discard: "discard", Release: "release",
		Remove: "remove", Removed: "removed", Publish: "publish", Published: "published", Skip: "skip", Trimmed: "trimmed",
	},
	Events: fsm.Events{
		{Name: "fetch", Src: []string{"new"}, Dst: "fetching"},
		{Name: "fetched", Src: []string{"fetching"}, Dst: "ready"},
		{Name: "fail", Src: []string{"fetching"}, Dst: "stale"},
		{Name: "publish", Src: []string{"ready"}, Dst: "publishing"},
		{Name: "published", Src: []string{"publishing"}, Dst: "trimming"},
		{Name: "skip", Src: []string{"publishing"}, Dst: "trimming"},
		{Name: "fail", Src: []string{"publishing"}, Dst: "trimming"},
		{Name: "trimmed", Src: []string{"trimming"}, Dst: "ready"},
		{Name: "discard", Src: []string{"new", "fetching", "ready", "publishing", "trimming"}, Dst: "stale"},
		{Name: "release", Src: []string{"ready", "stale"}, Dst: "gone"},
		{Name: "remove", Src: []string{"stale"}, Dst: "removing"},
		{Name: "removed", Src: []string{"removing"}, Dst: "gone"},
	},
})
