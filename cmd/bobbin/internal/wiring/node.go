// Package wiring puts a node together from its adapters, for a cluster or by itself.
package wiring

import (
	"os"
	"time"

	"bobbin/adapters/aggregator"
	"bobbin/adapters/control"
	"bobbin/adapters/gpu"
	"bobbin/adapters/groups"
	"bobbin/adapters/kerberos"
	"bobbin/adapters/linux"
	"bobbin/adapters/loop"
	"bobbin/adapters/recorder"
	"bobbin/adapters/scripts"
	"bobbin/adapters/settings"
	"bobbin/adapters/sharedcache"
	"bobbin/adapters/store"
	"bobbin/domain"
	"bobbin/ports"
	"bobbin/ports/driver"
)

// design is the settings that a node is assembled by. It has none of root's, and can be sent to another process.
type design struct {
	Core           domain.Config
	Workers        map[ports.Lane]int
	RecordingBytes int64
	Uploads        sharedcache.Options
	Logs           aggregator.Options
	Groups         groups.Options
	Scripts        scripts.Runner
	GPUTool        gpu.Tool
}

func designOf(s *settings.Node) design {
	return design{
		Core: s.Core, Workers: s.Workers, RecordingBytes: s.RecordingBytes,
		Uploads: s.Uploads, Logs: s.Aggregator, Groups: s.Groups, GPUTool: s.GPUTool,
		Scripts: scripts.Runner{Variables: s.Host.Environment.Variables},
	}
}

// surroundings are all that differs between a node in a cluster and one by itself.
type surroundings struct {
	id        string
	dir       *os.Root
	host      linux.Host
	manager   ports.ResourceManager
	login     *kerberos.Login // nil without Kerberos
	observers []ports.Observer
	complain  func(problem string, cause error)
}

// node does nothing until it begins.
type node struct {
	*loop.Loop
	reporter *control.Reporter
	logs     *aggregator.Aggregator
	store    *store.Store
	recorder *recorder.Recorder // nil if recording is off
	control  *control.Server    // nil unless it listens
}

func assemble(d *design, in surroundings) (*node, error) {
	opened, err := store.Recover(in.dir, d.Core, in.complain)
	if err != nil {
		return nil, err
	}
	n, journal := &node{store: opened, logs: aggregator.New(in.host, d.Logs, in.login)}, &control.Journal{}
	plugs := driver.Ports{
		Store: opened,
		Parties: ports.Parties{
			Host: in.host, Manager: in.manager, Groups: groups.New(d.Groups), Scripts: d.Scripts,
			Publisher:  linux.NewPublisher(in.host, sharedcache.New(d.Uploads, in.login)),
			Aggregator: n.logs,
		},
		Observers: append(in.observers, journal),
		StoreFailed: func(err error) {
			journal.StoreFailed(time.Now(), err)
			in.complain("cannot write the node's state, so nothing new can happen; retrying", err)
		},
	}
	if d.RecordingBytes > 0 {
		n.recorder = recorder.New(in.dir, d.RecordingBytes, func(err error) { in.complain("cannot record the node's events; retrying", err) })
		plugs.Checkpointer = n.recorder
		plugs.Observers = append(plugs.Observers, n.recorder)
	}
	plugs.Workers = d.Workers
	n.Loop = loop.New(loop.Options{Config: d.Core, Ports: plugs})
	n.reporter = control.NewReporter(in.id, n.Loop, journal)
	if n.control, err = control.Serve(in.dir, n.reporter); err != nil { // a node can do its work without
		in.complain("cannot listen for 'bobbin status' and 'bobbin explain'", err)
	}
	return n, nil
}

func (n *node) close() error {
	if n.control != nil {
		n.control.Close()
	}
	if n.recorder != nil {
		n.recorder.Close()
	}
	return n.store.Close()
}
