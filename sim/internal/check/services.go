package check

import (
	"errors"
	"maps"
	"slices"

	"bobbin/domain"
	"bobbin/ports"
)

// Services is a node as its auxiliary services see it.
type Services interface {
	Application(id domain.AppID) (ports.Application, error)
	Enrolled(app domain.AppID, service, key string) (value string, found bool, err error)
}

// Serving requires that the node can tell its services all that they have been given, until the application finishes.
func (n *Node) Serving(node Services) {
	for _, given := range n.served {
		app, err := node.Application(given.App)
		if refusal, ok := errors.AsType[*domain.RefusalError](err); ok && refusal.Reason == domain.RefusedNotReady {
			continue // a reducer comes back, and blames no map
		}
		if given.Key == "" && len(app.Services[given.Service]) == 0 {
			n.Fail(Serves, "%s has not finished, but the node has lost its secret for %s", given.App, given.Service)
		} else if value, _, _ := node.Enrolled(given.App, given.Service, given.Key); value != given.Value {
			n.Fail(Serves, "%s has not finished, but the node has lost the registration of %s", given.App, given.Key)
		}
	}
}

// Registered judges the node's word that it has kept an entry. An executor registers only once.
func (n *Node) Registered(entry domain.ServiceEntry) {
	stored := false
	for _, record := range n.store.Records {
		kept, _ := record.(domain.EntryRecord)
		stored = stored || kept.ServiceEntry == entry
	}
	if !n.active[entry.App] { // its end may have been stored with the entry
		return
	}
	if !stored {
		n.Fail(Serves, "the registration of %s is answered before it is durable", entry.Key)
	}
	n.serve(entry)
}

// launchedWith notes the secrets that a container's start has brought.
func (n *Node) launchedWith(app domain.AppID, secrets map[string][]byte) {
	if len(secrets) == 0 {
		return
	}
	for _, service := range slices.Sorted(maps.Keys(secrets)) {
		n.serve(domain.ServiceEntry{App: app, Service: service})
	}
}

func (n *Node) serve(given domain.ServiceEntry) {
	if !slices.Contains(n.served, given) {
		n.served = append(n.served, given)
	}
}

// serveOnlyActive follows an application's end.
func (n *Node) serveOnlyActive() {
	n.served = slices.DeleteFunc(n.served, func(given domain.ServiceEntry) bool { return !n.active[given.App] })
}
