package main

import (
	"bobbin/domain/inert"

	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"bobbin/adapters/standalone"
	"bobbin/adapters/terminal"
	"bobbin/domain"
)

// narrator shows a workload: each container's lines under its name, and the story of each lease.
type narrator struct {
	cluster *standalone.Cluster
	screen  screen
	labels  map[domain.Subject]string
	leased  map[domain.Subject]string // to whom

	mutex   sync.Mutex
	writers map[domain.Subject][]*terminal.Lines
}

func newNarrator(cluster *standalone.Cluster, screen screen) *narrator {
	n := &narrator{
		cluster: cluster, screen: screen,
		labels: map[domain.Subject]string{}, leased: map[domain.Subject]string{}, writers: map[domain.Subject][]*terminal.Lines{},
	}
	numbers := map[string]int{} // two applications may have one name
	for _, container := range cluster.Containers {
		numbers[container.App.Name]++
		n.labels[container.ID.Subject()] = fmt.Sprintf("%s/%d", inert.Text(container.App.Name), numbers[container.App.Name])
	}
	return n
}

func (n *narrator) say(format string, args ...any) {
	_, _ = fmt.Fprintln(n.screen.stdout, "bobbin:", inert.Text(fmt.Sprintf(format, args...))) // the screen remembers a failure
}

func (n *narrator) Observe(_ time.Time, _ domain.Event, effects []domain.Effect) {
	for _, effect := range effects {
		change, ok := effect.(domain.Changed)
		uid, _ := change.Subject.UID()
		switch user, leased := n.leased[change.Subject]; {
		case !ok:
		case change.Trigger == "claimed":
			n.leased[change.Subject] = change.Detail
			n.say("uid %d leased to %s", uid, change.Detail)
		case leased && change.To == domain.LeaseFree:
			delete(n.leased, change.Subject)
			n.say("uid %d of %s verified clean and returned to the pool", uid, user)
		case leased && change.To == domain.LeaseQuarantined:
			n.say("uid %d of %s quarantined: %s", uid, user, change.Detail)
		case n.labels[change.Subject] != "" && (change.Trigger == "exit" || change.Trigger == "abort"):
			n.flush(change.Subject)
			n.say("%s ended with %s", n.labels[change.Subject], change.Detail)
		}
	}
}

func (n *narrator) console(id domain.ContainerID) (stdout, stderr io.Writer) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	prefix := "[" + n.labels[id.Subject()] + "] "
	writers := []*terminal.Lines{{To: n.screen.stdout, Prefix: prefix}, {To: n.screen.stderr, Prefix: prefix}}
	n.writers[id.Subject()] = writers
	return writers[0], writers[1]
}

// flush writes a container's last lines if they have no line end. Its output has all been copied by then.
func (n *narrator) flush(container domain.Subject) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	for _, w := range n.writers[container] {
		_ = w.Flush()
	}
	delete(n.writers, container)
}

func (n *narrator) conclude() error {
	all := n.cluster.Containers
	failed := len(slices.DeleteFunc(slices.Clone(all), func(c standalone.Container) bool { return n.cluster.Outcome(c.ID).Status == 0 }))
	n.say("%d of %d containers succeeded", len(all)-failed, len(all))
	if err := n.screen.err(); err != nil {
		return err
	}
	if failed > 0 || len(n.leased) > 0 {
		return exitStatusError(statusFailure)
	}
	return nil
}
