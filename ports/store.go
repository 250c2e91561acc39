package ports

import (
	"context"

	"bobbin/domain"
)

// Store keeps a node's state across crashes and power loss.
type Store interface {
	Load(ctx context.Context) (Stored, error)
	// Commit applies the writes in order. After a crash either all of them are there or none, and all if it returned nil.
	// It must not keep the slice.
	Commit(ctx context.Context, writes []Write) error
}

// Stored is the content of a [Store].
type Stored struct {
	// Records are in an order that depends only on their subjects.
	Records  []domain.Record
	Launches map[domain.LaunchHandle]*LaunchContext
}

// Write is one change to a [Store].
type Write struct {
	// Effect is a [domain.Save], [domain.Erase], [domain.KeepLaunch] or [domain.DropLaunch].
	Effect domain.Effect
	// Launch is what a [domain.KeepLaunch] keeps.
	Launch *LaunchContext
}
