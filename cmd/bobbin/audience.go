package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"bobbin/cmd/bobbin/internal/solo"
	"bobbin/domain"
)

// passThrough shows one container as if it were the command itself.
type passThrough struct{ cluster *solo.Cluster }

func (passThrough) Observe(time.Time, domain.Event, []domain.Effect) {}

func (passThrough) console(domain.ContainerID) (stdout, stderr io.Writer) {
	out, outErr := os.Stdout.Stat()
	err, errErr := os.Stderr.Stat()
	if outErr == nil && errErr == nil && os.SameFile(out, err) {
		return os.Stdout, os.Stdout
	}
	return os.Stdout, os.Stderr
}

func (p passThrough) conclude() error {
	switch outcome := p.cluster.Outcome(p.cluster.Containers[0].ID); {
	case outcome.Status < 0:
		return errors.New(outcome.Diagnostics)
	case outcome.Status > 0:
		return exitStatusError(outcome.Status)
	default:
		return nil
	}
}

// narrator shows a workload: each container's lines under its name, and the story of each lease.
type narrator struct {
	cluster *solo.Cluster
	labels  map[domain.Subject]string
	leased  map[domain.Subject]string // to whom

	mutex   sync.Mutex
	writers map[domain.Subject][]*lineWriter
}

func newNarrator(cluster *solo.Cluster) *narrator {
	n := &narrator{cluster: cluster, labels: map[domain.Subject]string{}, leased: map[domain.Subject]string{}, writers: map[domain.Subject][]*lineWriter{}}
	numbers := map[string]int{} // two applications may have one name
	for _, container := range cluster.Containers {
		numbers[container.App.Name]++
		n.labels[container.ID.Subject()] = fmt.Sprintf("%s/%d", printable(container.App.Name), numbers[container.App.Name])
	}
	return n
}

func (n *narrator) say(format string, args ...any) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	fmt.Println("bobbin:", printable(fmt.Sprintf(format, args...)))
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
		case leased && change.To == "free":
			delete(n.leased, change.Subject)
			n.say("uid %d of %s verified clean and returned to the pool", uid, user)
		case leased && change.To == "quarantined":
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
	writers := []*lineWriter{{mutex: &n.mutex, to: os.Stdout, prefix: prefix}, {mutex: &n.mutex, to: os.Stderr, prefix: prefix}}
	n.writers[id.Subject()] = writers
	return writers[0], writers[1]
}

// flush writes a container's last lines if they have no line end.
func (n *narrator) flush(container domain.Subject) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	for _, w := range n.writers[container] {
		if len(w.partial) > 0 {
			_ = w.emit() // there is nobody left to tell
		}
	}
	delete(n.writers, container)
}

func (n *narrator) conclude() error {
	all := n.cluster.Containers
	failed := len(slices.DeleteFunc(slices.Clone(all), func(c solo.Container) bool { return n.cluster.Outcome(c.ID).Status == 0 }))
	n.say("%d of %d containers succeeded", len(all)-failed, len(all))
	if failed > 0 || len(n.leased) > 0 {
		return exitStatusError(statusFailure)
	}
	return nil
}

// lineWriter keeps several containers' lines whole and apart.
type lineWriter struct {
	mutex   *sync.Mutex
	to      io.Writer
	prefix  string
	partial []byte
}

const longestLine = 64 << 10

func (w *lineWriter) Write(data []byte) (int, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for line := range bytes.Lines(data) {
		text, whole := bytes.CutSuffix(line, []byte("\n"))
		if w.partial = append(w.partial, text...); whole || len(w.partial) >= longestLine {
			if err := w.emit(); err != nil {
				return 0, err
			}
		}
	}
	return len(data), nil
}

func (w *lineWriter) emit() error {
	_, err := fmt.Fprintf(w.to, "%s%s\n", w.prefix, w.partial)
	w.partial = w.partial[:0]
	return err
}
