package lab

import (
	"context"
	"fmt"
	"slices"
)

// Node is an entry in the ResourceManager's list of nodes.
type Node struct {
	ID      string // host:port
	Version string
}

// ResourceManagerURL returns the root of the active ResourceManager's web pages and REST API.
func (l *Lab) ResourceManagerURL() string {
	active, _ := l.ActiveManager(context.Background()) // without one, the first fails as well as any
	return l.managerURL(active)
}

func (l *Lab) managerURL(daemon Daemon) string {
	return l.webRoot(daemon, "yarn.http.policy", "yarn.resourcemanager.webapp.address", "yarn.resourcemanager.webapp.https.address")
}

// RunningNodes returns the nodes that the ResourceManager's REST API lists as RUNNING.
func (l *Lab) RunningNodes(ctx context.Context) ([]Node, error) {
	var answer struct{ Nodes struct{ Node []Node } }
	err := l.GetJSON(ctx, l.ResourceManagerURL()+"/ws/v1/cluster/nodes?states=RUNNING", &answer)
	return answer.Nodes.Node, err
}

// AwaitNodes waits until exactly n nodes are RUNNING. It fails early if a daemon dies.
func (l *Lab) AwaitNodes(ctx context.Context, n int) error {
	ctx, cancel := context.WithTimeout(ctx, startPatience)
	defer cancel()
	return l.await(ctx, func() error {
		nodes, err := l.RunningNodes(ctx)
		if err == nil && len(nodes) != n {
			return fmt.Errorf("%d nodes are RUNNING, want %d", len(nodes), n)
		}
		return err
	})
}

func (l *Lab) managerState(ctx context.Context, daemon Daemon) (string, error) {
	var answer struct{ ClusterInfo struct{ HAState string } }
	err := l.GetJSON(ctx, l.managerURL(daemon)+"/ws/v1/cluster/info", &answer)
	return answer.ClusterInfo.HAState, err
}

// managerReady wants a ResourceManager up, and it or the other of its pair active.
func managerReady(daemon Daemon) func(*Lab, context.Context) error {
	return func(l *Lab, ctx context.Context) error {
		// Even without HA, this turns ACTIVE only once the RPC servers are up.
		switch state, err := l.managerState(ctx, daemon); {
		case err != nil || state == "ACTIVE":
			return err
		case state == "STANDBY" && l.hasTwoManagers():
			_, err := l.ActiveManager(ctx)
			return err
		default:
			return fmt.Errorf("the ResourceManager is %s", state)
		}
	}
}

func (l *Lab) nodeManagerReady(ctx context.Context) error {
	nodes, err := l.RunningNodes(ctx)
	if err != nil {
		return err
	}
	id := l.Setting("yarn.nodemanager.address")
	if !slices.ContainsFunc(nodes, func(node Node) bool { return node.ID == id }) {
		return fmt.Errorf("the ResourceManager does not list %s as RUNNING", id)
	}
	return nil
}
