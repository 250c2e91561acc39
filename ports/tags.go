package ports

import (
	"context"

	"bobbin/domain"
)

// Tags follows the mapping file, and prepares the host for its tags.
type Tags interface {
	// WatchTags returns once the file has been read with another version than the one that is known. From then on,
	// launches and fetches can carry each tag of its mapping, and of every earlier one. A broken file has a version too.
	WatchTags(ctx context.Context, watch domain.WatchTags) (domain.TagFile, error)
}

// Groups knows the groups of submitters, who need have no account on the host.
type Groups interface {
	// Groups returns none for a user whom the source does not know. If the source gave no clear answer, it fails.
	Groups(ctx context.Context, user string) ([]string, error)
}

// Monitor measures containers.
type Monitor interface {
	// Measure answers in the order of the request, and leaves out the containers that have no process.
	Measure(ctx context.Context, measure domain.Measure) ([]domain.Measurement, error)
}
