package core

import (
	"strings"
	"time"

	"bobbin/domain"
)

// labelling is the node's labels, and what the ResourceManager has heard of them. Its fields are a snapshot's too.
type labelling struct {
	Labels domain.Labels `json:",omitzero"`
	Told   time.Time     `json:",omitzero"`  // when they last got through; zero after a change
	Sent   bool          `json:",omitempty"` // the call in flight has them as they are
	// Problem is why a script's last answer was refused.
	Problem string `json:",omitempty"`
}

// due returns the labels if a heartbeat should carry them.
func (l *labelling) due(c *Core) *domain.Labels {
	every := c.config.RepeatLabels
	l.Sent = l.Labels != (domain.Labels{}) && (l.Told.IsZero() || every > 0 && c.now.Sub(l.Told).Abs() >= every)
	if l.Sent {
		return new(l.Labels)
	}
	return nil
}

func (l *labelling) delivered(now time.Time) {
	if l.Sent {
		l.Told = now
	}
}

// learn takes a script's output.
func (l *labelling) learn(kind domain.ProbeKind, output string) {
	learnt := l.Labels
	var err error
	if kind == domain.ProbeAttributes {
		learnt.Attributes = new([]domain.Attribute)
		*learnt.Attributes, err = domain.ParseAttributes(marked(output, "NODE_ATTRIBUTE:"))
	} else {
		learnt.Partition = new("")
		if found := marked(output, "NODE_PARTITION:"); len(found) > 0 {
			*learnt.Partition = strings.TrimSpace(found[len(found)-1])
			err = domain.CheckPartition(*learnt.Partition)
		}
	}
	if err != nil {
		l.Problem = err.Error()
	} else {
		*l = labelling{Labels: learnt}
	}
}

// marked returns the rest of each line that begins with a marker.
func marked(output, marker string) (found []string) {
	for line := range strings.Lines(output) {
		if rest, ok := strings.CutPrefix(strings.TrimSpace(line), marker); ok {
			found = append(found, rest)
		}
	}
	return found
}
