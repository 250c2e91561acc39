package java

import (
	"bobbin/domain"
	"bobbin/domain/notice"
	"bobbin/ports"
)

// start is the first message. Its answer has the metadata.
type start struct {
	Host    string `json:"host"`
	Port    int    `json:"port"`
	WebPort int    `json:"webPort"`
	Publish bool   `json:"publish"`
}

// message carries a notice. Times are in milliseconds.
type message struct {
	Kind      notice.Kind `json:"kind"`
	Time      int64       `json:"time"`
	App       string      `json:"app"`
	User      string      `json:"user"`
	Replayed  bool        `json:"replayed"`
	Container *container  `json:"container,omitempty"`
	// Data is in base64, by service.
	Data map[string]string `json:"data"`
	// Collector is where the last entities of an application go.
	Collector string `json:"collector"`
}

type container struct {
	ID          string            `json:"id"`
	Master      bool              `json:"master"`
	Memory      int64             `json:"memory"`
	VCores      int32             `json:"vcores"`
	Priority    int32             `json:"priority"`
	Flow        *domain.Flow      `json:"flow"`
	Exit        domain.ExitStatus `json:"exit"`
	Diagnostics string            `json:"diagnostics"`
}

func messageOf(n notice.Notice) message {
	m := message{Kind: n.Kind, Time: n.Time.UnixMilli(), App: n.App.String(), User: n.User, Replayed: n.Replayed, Data: map[string]string{}}
	if spec := n.Spec; spec != nil {
		m.Container = &container{
			ID: spec.ID.String(), Master: spec.Master, Priority: spec.Priority, Flow: spec.Flow,
			Memory: spec.Capacity.MemoryMB, VCores: spec.Capacity.VCores,
			Exit: n.Outcome.Status, Diagnostics: n.Outcome.Diagnostics,
		}
	}
	return m
}

// news is what is true now, and so need not be queued.
type news struct {
	Kind       string            `json:"kind"`
	Collectors map[string]string `json:"collectors"`
	Uses       []use             `json:"uses"`
}

// reply answers a message, unless it has a collector or a failure. Those may come at any time.
type reply struct {
	Metadata  map[string][]byte
	Collector *ports.Collector
	Failure   string
}
