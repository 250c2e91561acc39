package warden

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/benbjohnson/clock"
	"golang.org/x/sys/unix"

	"bobbin/adapters/linux/internal/cgroup"
	"bobbin/adapters/linux/internal/proc"
	"bobbin/adapters/linux/internal/sandbox"
	"bobbin/adapters/linux/internal/wire"
	"bobbin/adapters/linux/internal/worker"
	"bobbin/domain"
	"bobbin/domain/tags"
)

const (
	workerPrefix = cgroup.WorkerPrefix
	workerIdle   = 10 * time.Second
	// workerPatience is how long a worker may take to answer a ping or a cancellation. Its tenant can stop it with a signal.
	workerPatience = 10 * time.Second
)

// workers starts at most one worker for each uid and tag, on demand.
type workers struct {
	warden *Warden
	clock  clock.Clock
	mutex  sync.Mutex
	byKey  map[workerKey]*workerProcess
}

type workerKey struct {
	uid domain.UID
	tag tags.Tag
}

type workerProcess struct {
	client  *wire.Client[worker.Request, worker.Response]
	process *proc.Process
	gone    chan struct{} // closed once it is reaped and its cgroup removed
	args    []string
	busy    int
	idle    *clock.Timer
}

func (ws *workers) fetch(ctx context.Context, a actor, tag tags.Tag, request worker.Request, dir *os.File) (domain.Download, error) {
	answer, err := ws.ask(ctx, a, tag, request, dir)
	return answer.Download, err
}

func (ws *workers) ask(ctx context.Context, a actor, tag tags.Tag, request worker.Request, dir *os.File) (worker.Response, error) {
	key := workerKey{uid: domain.UID(a.as.UID), tag: tag}
	p, err := ws.acquire(a, key)
	if err != nil {
		return worker.Response{}, fmt.Errorf("start a worker: %w", err)
	}
	defer ws.release(key, p)
	answered := make(chan struct{})
	defer close(answered)
	go ws.supervise(ctx, p, answered)
	answer, unwanted, err := p.client.Call(ctx, request, dir)
	unwanted.Close()
	if errors.Is(err, wire.ErrLost) {
		p.kill()
		select {
		case <-p.gone: // until then it could still write
		case <-ws.clock.After(workerPatience): // one call of it hangs on a disk, which may not be this download's
		}
		return worker.Response{}, fmt.Errorf("the worker died or stopped answering: %w", err)
	}
	return answer.Result(err)
}

// supervise kills a worker that neither answers pings nor gives up when it is asked to.
func (ws *workers) supervise(ctx context.Context, p *workerProcess, answered <-chan struct{}) {
	ticker := ws.clock.Ticker(workerPatience)
	defer ticker.Stop()
	for overdue := false; ; overdue = ctx.Err() != nil {
		select {
		case <-answered:
			return
		case <-ticker.C:
		}
		if overdue {
			p.kill()
		}
		deadline := ws.clock.AfterFunc(workerPatience, p.kill)
		_, _, _ = p.client.Call(context.Background(), worker.Request{}, nil) // if it is lost, so is the download
		deadline.Stop()
	}
}

func (ws *workers) acquire(a actor, key workerKey) (p *workerProcess, err error) {
	ws.mutex.Lock()
	defer ws.mutex.Unlock()
	if p = ws.byKey[key]; p != nil && p.busy == 0 && !slices.Equal(p.args, workerArgs(a)) {
		p.kill() // the account's groups have changed
	}
	if p == nil || isClosed(p.client.Lost()) {
		if p, err = ws.start(a, key.tag); err != nil {
			return nil, err
		}
		ws.byKey[key] = p
	}
	p.busy++
	if p.idle != nil {
		p.idle.Stop()
	}
	return p, nil
}

func (ws *workers) release(key workerKey, p *workerProcess) {
	ws.mutex.Lock()
	defer ws.mutex.Unlock()
	p.busy--
	if p.busy > 0 {
		return
	}
	p.idle = ws.clock.AfterFunc(workerIdle, func() {
		ws.mutex.Lock()
		defer ws.mutex.Unlock()
		if p.busy == 0 && ws.byKey[key] == p {
			p.kill()
		}
	})
}

func (p *workerProcess) kill() {
	_ = p.process.Signal(unix.SIGKILL) // fails only once it has been reaped
	p.client.Close()
	<-p.client.Lost()
}

// stop ends a uid's workers.
func (ws *workers) stop(ctx context.Context, uid domain.UID) error {
	return ws.stopThose(ctx, func(key workerKey) bool { return key.uid == uid })
}

func (ws *workers) stopThose(ctx context.Context, chosen func(workerKey) bool) error {
	var stopping []*workerProcess
	ws.mutex.Lock()
	for key, p := range ws.byKey {
		if chosen(key) {
			stopping = append(stopping, p)
			delete(ws.byKey, key)
		}
	}
	ws.mutex.Unlock()
	for _, p := range stopping {
		p.kill()
	}
	for _, p := range stopping {
		select {
		case <-p.gone:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}

func (ws *workers) stopAll() {
	ctx, cancel := ws.clock.WithTimeout(context.Background(), workerPatience)
	defer cancel()
	_ = ws.stopThose(ctx, func(workerKey) bool { return true }) // the next start kills what is left
}

func workerArgs(a actor) []string {
	args := []string{worker.Name}
	for _, id := range append([]uint32{a.as.UID, a.as.GID}, a.groups...) {
		args = append(args, strconv.FormatUint(uint64(id), 10))
	}
	return args
}

func (ws *workers) start(a actor, tag tags.Tag) (_ *workerProcess, err error) {
	w := ws.warden
	var theirs []*os.File
	defer func() {
		for _, file := range theirs {
			file.Close()
		}
	}()
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	requests, farRequests, requestsErr := wire.Pair()
	opens, farOpens, opensErr := wire.Pair()
	theirs = append(theirs, null, farRequests, farOpens)
	p := &workerProcess{gone: make(chan struct{}), args: workerArgs(a)}
	if err = errors.Join(requestsErr, opensErr); err == nil {
		p.client, err = wire.Dial[worker.Request, worker.Response](requests)
	}
	if err != nil {
		theirs = append(theirs, requests, opens)
		return nil, err
	}
	// Both connections end by themselves when the far ends close.
	go func() { _, _ = wire.Serve(opens, w.openForWorker) }()

	command := sandbox.Command{
		Path: "/proc/self/exe", Dir: "/", Files: []*os.File{null, cmp.Or(w.config.Progress, null), null, farRequests, farOpens}, View: w.workerView(),
		Args: p.args,
	}
	// A new cgroup each time: some kernels kill what is born into one that has been killed before.
	name := workerPrefix + rand.Text()[:8]
	var group processes = marked{variable: "BOBBIN_WORKER=" + name}
	if w.privileged {
		group, err = w.admit(&command, a.uid, name, tag)
	} else {
		err = group.admit(&command)
	}
	if err != nil {
		p.client.Close()
		return nil, err
	}
	theirs = append(theirs, command.Cgroup)
	err = sandbox.OnThread(func(thread sandbox.Thread) (err error) {
		p.process, err = thread.Start(command)
		return err
	})
	if err != nil {
		return nil, errors.Join(err, group.remove())
	}
	go func() {
		defer close(p.gone)
		defer p.process.Close()
		_ = p.process.Wait(context.Background())
		// A process can be reaped a moment before its cgroup has let go of it.
		_ = errors.Join(group.empty(context.Background()), group.remove()) // or the scrub does
	}()
	return p, nil
}

// openForWorker lends a worker this process's rights, if the configuration says so.
func (w *Warden) openForWorker(_ context.Context, name string, _ *os.File) (bool, *os.File, error) {
	if !w.config.CallerFiles {
		return false, nil, errors.New("this node opens no files for its workers")
	}
	file, err := os.OpenFile(name, os.O_RDONLY|unix.O_NONBLOCK|unix.O_NOCTTY, 0)
	return err == nil, file, err
}

// killStrayWorkers ends those of an earlier warden, which could still be writing to the caches.
func (w *Warden) killStrayWorkers() error {
	ctx, cancel := context.WithTimeoutCause(context.Background(), killPatience, errors.New("a worker of the last run does not die"))
	defer cancel()
	strays, err := w.branches.groups(workerPrefix)
	for _, stray := range strays {
		err = errors.Join(err, stray.Empty(ctx), stray.Remove())
	}
	return err
}
