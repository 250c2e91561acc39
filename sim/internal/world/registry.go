package world

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"bobbin/domain/registry"
	"bobbin/ports"
	"bobbin/ports/registrar"
	"bobbin/sim/internal/check"
	"bobbin/sim/internal/cluster"
	"bobbin/sim/internal/script"
	"bobbin/sim/internal/zookeeper"
)

// registryState is the cluster's ZooKeeper, and the truth about the records that a scenario has bound there.
type registryState struct {
	ensemble *zookeeper.Ensemble
	records  map[string]*binding
	strands  []func() // each ends a coroutine
}

type binding struct {
	path      registry.Path
	app       *cluster.App
	container *cluster.Container // or nil
	permanent bool
}

// bind is an application's own write, which takes no time and cannot fail.
func (w *World) bind(step script.Bind) {
	b := &binding{app: w.apps[step.Of], container: w.containers[step.Of], permanent: step.Permanent}
	persistence, id := registry.PerApp, ""
	if b.container != nil {
		b.app, persistence, id = b.container.App(), registry.PerContainer, b.container.Spec.ID.String()
	}
	if b.permanent {
		persistence = registry.Permanent
	}
	homes, _ := registry.Homes(cmp.Or(step.In, b.app.User))
	switch old, parent := w.registry.records[step.Name], w.registry.records[step.Beneath]; {
	case old != nil:
		b.path = old.path
	case parent != nil:
		b.path = parent.path.Child("components").Child(step.Name)
	case len(homes) > 0:
		b.path = homes[0].Child(step.Name)
	}
	ctx, client := context.Background(), registrar.New(w.registry.ensemble.Open(), registry.Rules{})
	if step.Afresh {
		_ = client.Remove(ctx, b.path, false) // with children it stays, and is overwritten
	}
	record := registry.Record{Attributes: map[string]string{registry.AttributeID: cmp.Or(id, b.app.ID.String()), registry.AttributePersistence: string(persistence)}}
	if err := cmp.Or(client.MakeNode(ctx, b.path.Parent(), true), client.Bind(ctx, b.path, record, true)); err != nil {
		w.fail("expectation", "the record cannot be bound: "+err.Error())
	}
	w.registry.records[step.Name] = b
}

// standing says why a record must stay, or nothing if it may go.
func (w *World) standing(b *binding) string {
	homes, _ := registry.Homes(b.app.User)
	switch home, _ := b.path.Home(); {
	case b.permanent:
		return "it is permanent"
	case !slices.Contains(homes, home):
		return "it lies outside its submitter's home"
	case b.app.Ended:
		return ""
	case b.container == nil:
		return "its application runs"
	}
	if g := w.nodes[b.container.Node].host.Group(b.container.Spec.ID); !b.container.Ended && g != nil && g.Alive() {
		return "its container runs"
	}
	return ""
}

// erasing judges a keeper's removal of a node's data.
func (w *World) erasing(node *ports.TreeNode) {
	if home, inHome := node.Path.Home(); !inHome || node.Path == home {
		w.checker.Fail(check.Registry, "%s is removed, and is no service's", node.Path)
	}
	for _, b := range w.registry.records { // at most one has the path, so the order is of no account
		if why := w.standing(b); b.path == node.Path && len(node.Data) > 0 && why != "" {
			w.checker.Fail(check.Registry, "the record at %s is purged, though %s", b.path, why)
		}
	}
}

func (w *World) isBound(name string) bool {
	node := w.registry.ensemble.Node(w.registry.records[name].path)
	return node != nil && len(node.Data) > 0
}

// purgeBound is how long a healed cluster's keeper may take, after a pass that faults had made slow.
const purgeBound = time.Hour + drainBound

// staleRecord describes one that a keeper should have purged, once all applications have ended.
func (w *World) staleRecord() string {
	for _, name := range slices.Sorted(maps.Keys(w.registry.records)) {
		if b := w.registry.records[name]; w.scenario.Node.Keeper && w.isBound(name) && w.standing(b) == "" {
			return fmt.Sprintf("the record at %s is still there", b.path)
		}
	}
	return ""
}

func (n *node) isKeeper() bool {
	return n.process != nil && n.process.keeper != nil && n.process.keeper.session != nil && n.world.registry.ensemble.Holder() == n.process.keeper.session
}

// homes counts those of a user's that exist.
func (w *World) homes(user string) int {
	homes, _ := registry.Homes(user)
	return len(slices.DeleteFunc(homes, func(home registry.Path) bool { return w.registry.ensemble.Node(home) == nil }))
}

// drainRegistry requires the keeper to have caught up.
func (w *World) drainRegistry() {
	for began := w.agenda.Now(); !w.failed() && w.staleRecord() != ""; w.pass(registrar.Tick) {
		if w.agenda.Now()-began > purgeBound {
			w.fail(string(check.Drain), fmt.Sprintf("%s after %s without a fault", w.staleRecord(), purgeBound))
		}
	}
}
