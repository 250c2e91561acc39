package check

import (
	"bobbin/domain"
	"bobbin/ports"
)

// Serving requires that the node can tell its shuffle the secret of each application that has sent one and still runs.
func (n *Node) Serving(lookUp func(domain.AppID) (ports.Application, error)) {
	for _, id := range n.shuffling {
		if app, err := lookUp(id); err != nil || len(app.Services) == 0 {
			n.fail(InUse, "%s has not finished, but the node has lost its secret for the shuffle", id)
		}
	}
}
