package check

import (
	"errors"

	"bobbin/domain"
	"bobbin/ports"
)

// Serving requires that the node can tell its shuffle the secret of each application that has sent one and still runs.
func (n *Node) Serving(lookUp func(domain.AppID) (ports.Application, error)) {
	for _, id := range n.shuffling {
		app, err := lookUp(id)
		if refusal, ok := errors.AsType[*domain.RefusalError](err); ok && refusal.Reason == domain.RefusedNotReady {
			continue // a reducer comes back, and blames no map
		}
		if err != nil || len(app.Services) == 0 {
			n.Fail(InUse, "%s has not finished, but the node has lost its secret for the shuffle", id)
		}
	}
}
