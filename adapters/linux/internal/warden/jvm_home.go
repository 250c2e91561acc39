package warden

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"bobbin/adapters/linux/internal/safefs"
)

// The JVM works in jvmDir, which is in the state directory and has the next two. Each local directory has a jvmArea.
const (
	jvmDir   = "services"
	jvmGiven = "given"
	jvmData  = "data"
	jvmArea  = "nmServices"
)

type jvmHome struct {
	dir   safefs.Dir
	local []safefs.Dir
}

func (h jvmHome) close() {
	for _, dir := range append(h.local, h.dir) {
		dir.Close()
	}
}

// furnishJVM makes its directories. Root writes only where the JVM cannot, so nothing there can misdirect it.
func (w *Warden) furnishJVM(ctx context.Context) (home jvmHome, err error) {
	if home.dir, err = w.state.EnsureOwned(jvmDir, w.jvmKeeper(), keptMode); err != nil {
		return home, err
	}
	if err := w.fillJVMHome(ctx, home.dir); err != nil {
		home.close()
		return home, err
	}
	home.local = w.jvmAreas()
	return home, nil
}

func (w *Warden) fillJVMHome(ctx context.Context, home safefs.Dir) error {
	data, err := home.EnsureOwned(jvmData, w.jvmOwner(), privateMode)
	if err != nil {
		return err
	}
	defer data.Close()
	if err := home.RemoveAll(ctx, jvmGiven); err != nil {
		return err
	}
	given, err := home.EnsureOwned(jvmGiven, w.jvmKeeper(), keptMode)
	if err != nil {
		return err
	}
	defer given.Close()
	for name, content := range w.config.JVM.Files {
		err = errors.Join(err, given.Replace(name, content, givenMode))
	}
	return errors.Join(err, w.copyForJVM())
}

// jvmKeeper and keptMode are for directories that the JVM may only read.
func (w *Warden) jvmKeeper() safefs.Owner {
	return safefs.Owner{UID: w.self().UID, GID: w.jvmOwner().GID}
}

const keptMode = 0o750

// givenMode leaves it to the directories to keep others out.
const givenMode = 0o444

// jvmAreas passes over a disk that fails, as the services can do without it.
func (w *Warden) jvmAreas() []safefs.Dir {
	var areas []safefs.Dir
	var mutex sync.Mutex // a disk that hangs answers later
	_ = w.disksInService().inLocal(".", func(disk safefs.Dir) error {
		area, err := disk.EnsureOwned(jvmArea, w.jvmOwner(), privateMode)
		if err == nil {
			mutex.Lock()
			defer mutex.Unlock()
			areas = append(areas, area)
		}
		return err
	})
	mutex.Lock()
	defer mutex.Unlock()
	return slices.SortedFunc(slices.Values(areas), func(a, b safefs.Dir) int { return strings.Compare(a.Path(), b.Path()) })
}

func (w *Warden) copyForJVM() error {
	return in(w.state, jvmDir+"/"+jvmGiven, func(given safefs.Dir) error {
		for name, source := range w.config.JVM.Copies {
			content, err := w.ReadSecret(context.Background(), source)
			if err != nil {
				return fmt.Errorf("copy a file for the Java services: %w", err)
			}
			if old, _ := given.Read(name, w.self().UID); old == nil || !slices.Equal(old, content) { // Hadoop reloads a store that looks new
				if err := given.Replace(name, content, givenMode); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// keepCopies lets a keytab or a certificate be renewed under a running JVM.
func (w *Warden) keepCopies(until <-chan struct{}) {
	ticker := time.NewTicker(copyEvery)
	defer ticker.Stop()
	for {
		select {
		case <-until:
			return
		case <-ticker.C:
		}
		if err := w.copyForJVM(); err != nil {
			w.warn(err.Error())
		}
	}
}

// dropJVMCopies leaves no keytab behind once there is no JVM that needs it.
func (w *Warden) dropJVMCopies() error {
	return in(w.state, jvmDir, func(home safefs.Dir) error { return home.RemoveAll(context.Background(), jvmGiven) })
}
