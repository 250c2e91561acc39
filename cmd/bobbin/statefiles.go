package main

import (
	"os"

	"bobbin/adapters/linux"
	"bobbin/adapters/recorder"
	"bobbin/adapters/store"
	"bobbin/ports"
	"bobbin/ports/driver"
)

// stateFiles is what a node writes, with or without a cluster.
type stateFiles struct {
	store    *store.Store
	recorder *recorder.Recorder // nil if recording is off
	complain func(problem string, cause error)
}

func openStateFiles(dir *os.Root, recordingBytes int64, complain func(problem string, cause error)) (*stateFiles, error) {
	opened, err := store.Open(dir)
	if err != nil {
		return nil, err
	}
	files := &stateFiles{store: opened, complain: complain}
	if recordingBytes > 0 {
		files.recorder = recorder.New(dir, recordingBytes, func(err error) { complain("cannot record the node's events; retrying", err) })
	}
	return files, nil
}

// plugIn returns all the ports of a node that keeps these files.
func (f *stateFiles) plugIn(host linux.Host, manager ports.ResourceManager, observers ...ports.Observer) driver.Ports {
	plugs := driver.Ports{
		Store: f.store, Manager: manager, Observers: observers,
		Surveyor: host, Accounts: host, Containers: host, Resources: host, Directories: host, Keeper: host,
		StoreFailed: func(err error) { f.complain("cannot write the node's state, so nothing new can happen; retrying", err) },
	}
	if f.recorder != nil {
		plugs.Checkpointer, plugs.Observers = f.recorder, append(observers, f.recorder)
	}
	return plugs
}

func (f *stateFiles) close() error {
	if f.recorder != nil {
		f.recorder.Close()
	}
	return f.store.Close()
}
