// Package standalone stands in for the ResourceManager and the ApplicationMasters of a node that has no cluster.
package standalone

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"bobbin/adapters/standalone/workload"
	"bobbin/domain"
	"bobbin/ports"
)

// Container is one of a workload's.
type Container struct {
	ID  domain.ContainerID
	App *workload.Application

	launch ports.LaunchContext
}

// equip gives a container credentials and variables of its own, before [Cluster.Run].
func (c *Container) equip(credentials []byte, env map[string]string) {
	c.launch.Credentials, c.launch.Env = credentials, maps.Clone(env)
	for name, value := range c.App.Launch.Env {
		if _, given := env[name]; !given {
			c.launch.Env[name] = value
		}
	}
}

// Cluster is a [ports.ResourceManager] with a fixed list of containers.
type Cluster struct {
	// Containers is in the workload's order.
	Containers []Container

	joined   chan struct{}
	join     func()
	complete chan struct{}

	mutex    sync.Mutex
	outcomes map[domain.ContainerID]domain.Outcome
	running  map[domain.AppID]int
}

// tokenLife is long enough to make a start, however slow the machine.
const tokenLife = 10 * time.Minute

// New allocates the applications' containers.
func New(now time.Time, applications []workload.Application) *Cluster {
	c := &Cluster{
		joined: make(chan struct{}), complete: make(chan struct{}),
		outcomes: map[domain.ContainerID]domain.Outcome{}, running: map[domain.AppID]int{},
	}
	c.join = sync.OnceFunc(func() { close(c.joined) })
	for i := range applications {
		attempt := domain.AttemptID{App: domain.AppID{Cluster: now.UnixMilli(), Seq: int32(i + 1)}, Seq: 1}
		c.running[attempt.App] = applications[i].Containers
		for n := 1; n <= applications[i].Containers; n++ {
			c.Containers = append(c.Containers, Container{ID: domain.ContainerID{Attempt: attempt, Seq: int64(n)}, App: &applications[i], launch: applications[i].Launch})
		}
	}
	return c
}

// AsksForGPUs reports whether any container does.
func (c *Cluster) AsksForGPUs() bool {
	return slices.ContainsFunc(c.Containers, func(container Container) bool { return container.App.Spec.Capacity.GPUs() > 0 })
}

// masters returns each application's first container.
func (c *Cluster) masters() (masters []*Container) {
	for i := range c.Containers {
		if c.Containers[i].ID.Seq == 1 {
			masters = append(masters, &c.Containers[i])
		}
	}
	return masters
}

// Run starts all containers, and returns when they have ended or ctx has.
func (c *Cluster) Run(ctx context.Context, node ports.Node) error {
	select {
	case <-c.joined:
	case <-ctx.Done():
		return ctx.Err()
	}
	for _, container := range c.Containers {
		spec := container.App.Spec
		spec.ID, spec.Created, spec.Expires = container.ID, time.Now(), time.Now().Add(tokenLife)
		if err := node.Start(ctx, spec.ID.App(), spec, &container.launch); err != nil {
			return err
		}
	}
	select {
	case <-c.complete:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Outcome returns how a container ended.
func (c *Cluster) Outcome(id domain.ContainerID) domain.Outcome {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.outcomes[id]
}

// Register implements [ports.ResourceManager].
func (*Cluster) Register(context.Context, domain.Registration) (domain.Admission, error) {
	return domain.Admission{}, nil
}

// Heartbeat implements [ports.ResourceManager]. It finishes an application with its last container.
func (c *Cluster) Heartbeat(_ context.Context, report domain.Report) (domain.Orders, error) {
	c.join() // only now is the node sure to take starts
	c.mutex.Lock()
	defer c.mutex.Unlock()
	orders := domain.Orders{ResponseID: report.ResponseID + 1}
	for _, status := range report.Containers {
		id, app := status.ID, status.ID.App()
		if _, known := c.outcomes[id]; known || status.Phase != domain.PhaseComplete || c.running[app] == 0 {
			continue
		}
		c.outcomes[id], orders.Forget = status.Outcome, append(orders.Forget, id)
		c.running[app]--
		if c.running[app] == 0 {
			orders.Finish = append(orders.Finish, app)
		}
		if len(c.outcomes) == len(c.Containers) {
			close(c.complete)
		}
	}
	return orders, nil
}

// Unregister implements [ports.ResourceManager].
func (*Cluster) Unregister(context.Context) error { return nil }

// FreshTokens implements [ports.ResourceManager].
func (*Cluster) FreshTokens(domain.AppID) []byte { return nil }
