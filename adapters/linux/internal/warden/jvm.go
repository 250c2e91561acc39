package warden

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"bobbin/adapters/linux/internal/proc"
	"bobbin/adapters/linux/internal/safefs"
	"bobbin/adapters/linux/internal/sandbox"
	"bobbin/adapters/linux/internal/wire"
	"bobbin/domain/isolation"
	"bobbin/domain/pool"
)

// JVM is the process of the auxiliary services that are not built in. It works in a directory that it cannot write.
type JVM struct {
	Services []string
	// Args begins with the program. Env gets BOBBIN_LOCAL_DIRS too, which lists a directory of its own on each local disk.
	Args, Env []string
	// Files lie in "given", by name. So do Copies of files that may be root's, which are kept up to date.
	Files  map[string][]byte
	Copies map[string]string
	// Log gets each line of its output.
	Log func(line string)
}

const (
	// jvmGrace is how long it may take to stop by itself once the node has gone.
	jvmGrace       = 3 * time.Second
	longestJVMLine = 4096
	copyEvery      = time.Minute
)

// jvmRun is one life of it.
type jvmRun struct {
	process *proc.Process
	group   processes
	gone    chan struct{}
}

type jvmSlot struct {
	mutex sync.Mutex
	run   *jvmRun
}

// StartJVM ends the last one, and returns the standard input of the next, which is a socket.
func (w *Warden) StartJVM(ctx context.Context) (*os.File, error) {
	if w.config.JVM == nil {
		return nil, errors.New("this node has no Java service")
	}
	w.jvm.mutex.Lock()
	defer w.jvm.mutex.Unlock()
	if err := w.jvm.run.end(ctx); err != nil {
		return nil, fmt.Errorf("end the last JVM: %w", err)
	}
	home, err := w.furnishJVM(ctx)
	if err != nil {
		return nil, err
	}
	defer home.close()
	near, far, err := wire.Pair()
	if err != nil {
		return nil, err
	}
	defer far.Close()
	if w.jvm.run, err = w.forkJVM(home, far); err != nil {
		near.Close()
		return nil, err
	}
	return near, nil
}

func (w *Warden) forkJVM(home jvmHome, input *os.File) (_ *jvmRun, err error) {
	lines, output, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer output.Close()
	go relay(lines, w.config.JVM.Log)
	command := sandbox.Command{
		Path: w.config.JVM.Args[0], Args: w.config.JVM.Args, Dir: home.dir.Path(), Files: []*os.File{input, output, output},
		Env:   append(slices.Clone(w.config.JVM.Env), "BOBBIN_LOCAL_DIRS="+strings.Join(pathsOf(home.local), ",")),
		Owner: new(w.jvmOwner()),
	}
	name := workerPrefix + rand.Text()[:8] // so that the next warden ends it too
	run := &jvmRun{group: marked{variable: "BOBBIN_WORKER=" + name}, gone: make(chan struct{})}
	if !w.privileged {
		err = run.group.admit(&command)
	} else if command.View, err = w.jvmView(home); err == nil {
		run.group, err = w.admit(&command, 0, name, 0)
		defer command.Cgroup.Close()
		defer command.View.Etc.Close()
	}
	if err != nil {
		return nil, err
	}
	err = sandbox.OnThread(func(thread sandbox.Thread) (err error) {
		run.process, err = thread.Start(command)
		return err
	})
	if err != nil {
		return nil, errors.Join(err, run.group.remove())
	}
	go run.reap()
	go w.keepCopies(run.gone)
	return run, nil
}

func (w *Warden) jvmOwner() safefs.Owner {
	if w.privileged {
		return asOwner(pool.Bare(pool.ServicesUID))
	}
	return w.self()
}

func (w *Warden) jvmView(home jvmHome) (*sandbox.View, error) {
	dirs := append([]safefs.Dir{home.dir}, home.local...)
	plan := w.host().ForServices(isolation.Container{
		Identity: isolation.Identity{UID: pool.ServicesUID, GID: pool.ServicesUID}, Home: home.dir.Path(jvmData), Trees: pathsOf(dirs),
	})
	view := &sandbox.View{Hidden: plan.Hidden}
	for _, mount := range plan.Mounts {
		source := dirs[slices.Index(pathsOf(dirs), mount.Target)]
		view.Binds = append(view.Binds, sandbox.Bind{Source: source.File(), Target: mount.Target, Writable: mount.Writable})
	}
	var err error
	view.Etc, err = w.tenancy(0).openEtc(plan.Etc)
	return view, err
}

func pathsOf(dirs []safefs.Dir) (all []string) {
	for _, dir := range dirs {
		all = append(all, dir.Path())
	}
	return all
}

// relay passes a long line on in pieces.
func relay(from *os.File, log func(string)) {
	defer from.Close()
	for lines := bufio.NewReaderSize(from, longestJVMLine); ; {
		line, _, err := lines.ReadLine()
		if err != nil {
			return
		}
		log(string(line))
	}
}

func (r *jvmRun) reap() {
	defer close(r.gone)
	defer r.process.Close()
	_ = r.process.Wait(context.Background())
	_ = errors.Join(r.group.empty(context.Background()), r.group.remove()) // or the next warden does
}

func (r *jvmRun) end(ctx context.Context) error {
	if r == nil || isClosed(r.gone) {
		return nil
	}
	_ = r.group.kill() // fails once it has gone
	select {
	case <-r.gone:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (w *Warden) stopJVM() {
	if w.jvm.run == nil {
		return
	}
	select {
	case <-w.jvm.run.gone:
	case <-time.After(jvmGrace):
	}
	ctx, cancel := context.WithTimeout(context.Background(), jvmGrace)
	defer cancel()
	_ = w.jvm.run.end(ctx) // or the next warden does
}
