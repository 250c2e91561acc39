package domain

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Labels is what a node says of itself, for a ResourceManager that lets nodes do so.
type Labels struct {
	// Partition is nil unless the node has a source for one. Empty is the default partition.
	Partition *string `json:",omitempty"`
	// Attributes is nil unless the node has a source for them.
	Attributes *[]Attribute `json:",omitempty"`
}

// Attribute is a named text that placement constraints can ask for.
type Attribute struct{ Name, Value string }

// labelling is the node's labels, and what the ResourceManager has heard of them. Its fields are a snapshot's too.
type labelling struct {
	Labels Labels    `json:",omitzero"`
	Told   time.Time `json:",omitzero"`  // when they last got through; zero after a change
	Sent   bool      `json:",omitempty"` // the call in flight has them as they are
	// Problem is why a script's last answer was refused.
	Problem string `json:",omitempty"`
}

// due returns the labels if a heartbeat should carry them.
func (l *labelling) due(c *Core) *Labels {
	every := c.config.RepeatLabels
	if l.Sent = l.Labels != (Labels{}) && (l.Told.IsZero() || every > 0 && c.now.Sub(l.Told).Abs() >= every); l.Sent {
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
func (l *labelling) learn(kind ProbeKind, output string) {
	marker, found := map[ProbeKind]string{ProbePartition: "NODE_PARTITION:", ProbeAttributes: "NODE_ATTRIBUTE:"}[kind], []string{}
	for line := range strings.Lines(output) {
		if rest, marked := strings.CutPrefix(strings.TrimSpace(line), marker); marked {
			found = append(found, rest)
		}
	}
	learnt := l.Labels
	var err error
	if kind == ProbeAttributes {
		learnt.Attributes = new([]Attribute)
		*learnt.Attributes, err = ParseAttributes(found)
	} else if learnt.Partition = new(""); len(found) > 0 {
		*learnt.Partition = strings.TrimSpace(found[len(found)-1])
		err = CheckPartition(*learnt.Partition)
	}
	if l.Problem = ""; err != nil {
		l.Problem = err.Error()
	} else {
		l.Labels, l.Told, l.Sent = learnt, time.Time{}, false
	}
}

// isLabel is the ResourceManager's rule for a name or value that is not empty.
func isLabel(text, punctuation string) bool {
	const longest, alphanumeric = 255, "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	return text != "" && len(text) <= longest && strings.Contains(alphanumeric, text[:1]) && strings.Trim(text, alphanumeric+punctuation) == ""
}

// CheckPartition returns why a ResourceManager would refuse a partition's name.
func CheckPartition(name string) error {
	if name != "" && !isLabel(name, "-_") {
		return fmt.Errorf("the partition %.300q must be up to 255 letters, digits, - and _, with a letter or digit first", name)
	}
	return nil
}

// ParseAttributes reads attributes that are each written NAME,STRING,VALUE.
func ParseAttributes(entries []string) ([]Attribute, error) {
	attributes := []Attribute{}
	for _, entry := range entries {
		fields := project(strings.Split(entry, ","), strings.TrimSpace)
		switch {
		case len(fields) != 3 || fields[1] != "STRING":
			return nil, fmt.Errorf("the attribute %.300q is not written NAME,STRING,VALUE", entry)
		case !isLabel(fields[0], "-_") || fields[2] != "" && !isLabel(fields[2], "-_."):
			return nil, fmt.Errorf("the name and value of the attribute %.300q must each be up to 255 letters, digits, - and _, or in the value ., with a letter or digit first", entry)
		case slices.ContainsFunc(attributes, func(a Attribute) bool { return a.Name == fields[0] }):
			return nil, fmt.Errorf("the attribute %q is given twice", fields[0])
		}
		attributes = append(attributes, Attribute{Name: fields[0], Value: fields[2]})
	}
	return attributes, nil
}
