package ports

import (
	"context"

	"bobbin/domain"
)

// Scripts runs the operator's scripts.
type Scripts interface {
	// RunScript fails if the script cannot be started or outlasts its time. An exit code is no failure.
	RunScript(ctx context.Context, run domain.RunScript) (domain.ScriptResult, error)
}

// Examiner looks at what every launch needs.
type Examiner interface {
	// CheckHost fails only for what no tenant can bring about.
	CheckHost(ctx context.Context, check domain.CheckHost) error
}
