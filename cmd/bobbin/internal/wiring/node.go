// Package wiring puts a node together from its adapters, for a cluster or by itself.
package wiring

import (
	"os"
	"time"

	"bobbin/adapters/aggregator"
	"bobbin/adapters/control"
	"bobbin/adapters/finished"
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
	Finished       finished.Options
	Uploads        sharedcache.Options
	Logs           aggregator.Options
	Groups         groups.Options
	Scripts        scripts.Runner
	GPUTool        gpu.Tool
}

func designOf(s *settings.Node) design {
	return design{
		Core: s.Core, Workers: s.Workers, RecordingBytes: s.RecordingBytes, Finished: s.Finished,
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
	dir      *os.Root
	reporter *control.Reporter
	journal  *control.Journal
	saved    ports.SavedLogs // nil without aggregation
	store    *store.Store
	recorder *recorder.Recorder // nil if recording is off
	control  *control.Server    // nil unless it listens
}

func assemble(d *design, in surroundings) (*node, error) {
	opened, err := store.Recover(in.dir, d.Core, in.complain)
	if err != nil {
		return nil, err
	}
	journal, logs := &control.Journal{Archive: finished.Open(in.dir, d.Finished, in.complain)}, aggregator.New(in.host, d.Logs, in.login)
	n := &node{dir: in.dir, store: opened, journal: journal}
	if d.Core.Aggregation.Enabled {
		n.saved = logs
	}
	plugs := driver.Ports{
		Store: opened,
		Parties: ports.Parties{
			Host: in.host, Manager: in.manager, Groups: groups.New(d.Groups), Scripts: d.Scripts,
			Publisher:  linux.NewPublisher(in.host, sharedcache.New(d.Uploads, in.login)),
			Aggregator: logs,
		},
		Observers: append(in.observers, journal),
		Witness:   journal,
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
	sources := control.Sources{Reporter: n.reporter, Host: in.host, Logs: in.host, Saved: n.saved, Application: n.Application}
	if n.control, err = control.Serve(in.dir, sources); err != nil { // a node can do its work without
		in.complain("cannot listen for 'bobbin status' and 'bobbin explain'", err)
	}
	return n, nil
}

func (n *node) close() error {
	if n.control != nil {
		n.control.Close()
	}
	n.journal.Close()
	if n.recorder != nil {
		n.recorder.Close()
	}
	return n.store.Close()
}
