package lab

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"
)

// Daemon names one of a lab's long-running processes.
type Daemon string

// The daemons. Start runs Hadoop's, and StartBobbin runs Bobbin. NodeManager and Bobbin have the
// same addresses and directories, so only one of them can run at a time.
const (
	NameNode           Daemon = "namenode"
	DataNode           Daemon = "datanode"
	ResourceManager    Daemon = "resourcemanager"
	NodeManager        Daemon = "nodemanager"
	Bobbin             Daemon = "bobbin"
	SharedCacheManager Daemon = "scm"

	SecondNameNode        Daemon = "namenode2"
	SecondResourceManager Daemon = "resourcemanager2"
	SecondBobbin          Daemon = "bobbin2"
	ZooKeeper             Daemon = "zookeeper"
	KDC                   Daemon = "kdc"
)

const (
	startPatience = 8 * time.Minute // several labs may be starting on two cores
	logTailLines  = 40
)

// Start runs Hadoop's daemons side by side, and returns when each is fit for use: with a DataNode
// HDFS accepts writes, and a NodeManager is RUNNING. A stopped daemon can be started again.
func (l *Lab) Start(daemons ...Daemon) error {
	return l.StartContext(context.Background(), daemons...)
}

// StartContext is Start, but stops waiting when ctx ends. The daemons keep running.
func (l *Lab) StartContext(ctx context.Context, daemons ...Daemon) error {
	startsManager := slices.Contains(daemons, ResourceManager) || slices.Contains(daemons, SecondResourceManager)
	if startsManager && l.hasTwoManagers() && !l.isRunning(ZooKeeper) {
		if err := l.StartContext(ctx, ZooKeeper); err != nil {
			return err
		}
	}
	for _, daemon := range daemons {
		r, known := recipes[daemon]
		if !known {
			return fmt.Errorf("%s is not one of Hadoop's daemons", daemon)
		}
		for _, needed := range r.needs {
			if !slices.Contains(daemons, needed) && !l.isRunning(needed) && !l.isRunning(partners[needed]) {
				return fmt.Errorf("%s needs %s", daemon, needed)
			}
		}
	}
	ctx, cancel := context.WithTimeout(ctx, startPatience)
	defer cancel()
	group, ctx := errgroup.WithContext(ctx)
	for _, daemon := range daemons {
		group.Go(func() error {
			if err := l.follow(ctx, daemon, recipes[daemon]); err != nil {
				return fmt.Errorf("start %s: %w", daemon, err)
			}
			return nil
		})
	}
	return group.Wait()
}

func (l *Lab) follow(ctx context.Context, daemon Daemon, r recipe) error {
	if r.prepare != nil {
		if err := r.prepare(l, ctx); err != nil {
			return err
		}
	}
	if err := l.Spawn(daemon); err != nil {
		return err
	}
	if err := l.await(ctx, func() error { return r.ready(l, ctx) }); err != nil || daemon != NameNode {
		return err
	}
	return l.activateFirst(ctx)
}

// Spawn starts one of Hadoop's daemons, without preparing for it or waiting for it.
func (l *Lab) Spawn(daemon Daemon) error {
	return l.launch(daemon, l.commandOf(context.Background(), daemon), syscall.SIGKILL)
}

func (l *Lab) launch(daemon Daemon, cmd *exec.Cmd, orphanSignal syscall.Signal) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.running[daemon] != nil {
		return errors.New("it was started and has not been stopped")
	}
	cmd.Dir = l.dir
	p, err := startProcess(cmd, l.LogPath(daemon), orphanSignal)
	if err != nil {
		return err
	}
	l.running[daemon] = p
	return nil
}

// Stop ends those of the daemons that run, with SIGTERM, and waits for them.
// It fails if one has to be killed, or if Bobbin's exit status is not 0.
func (l *Lab) Stop(daemons ...Daemon) error {
	errs := make([]error, len(daemons))
	var group sync.WaitGroup
	for i, daemon := range daemons {
		group.Go(func() {
			if err := l.stop(daemon); err != nil {
				errs[i] = fmt.Errorf("stop %s: %w; its log ends:\n%s", daemon, err, l.logTail(daemon))
			}
		})
	}
	group.Wait()
	return errors.Join(errs...)
}

// Kill ends a daemon with SIGKILL, and waits for it. Its children are left alone.
func (l *Lab) Kill(daemon Daemon) error {
	p := l.take(daemon)
	if p == nil {
		return fmt.Errorf("%s is not running", daemon)
	}
	return p.kill()
}

// Reap waits for a daemon that is ending by itself. It fails if the daemon has to be killed.
func (l *Lab) Reap(daemon Daemon) error {
	p := l.take(daemon)
	if p == nil {
		return fmt.Errorf("%s is not running", daemon)
	}
	return p.awaitExit("it should have ended")
}

// PID returns a daemon's process id, or 0 if it is not running.
func (l *Lab) PID(daemon Daemon) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	if p := l.running[daemon]; p != nil {
		return p.cmd.Process.Pid
	}
	return 0
}

// take returns a daemon's process, if it runs, and stops watching it.
func (l *Lab) take(daemon Daemon) *Process {
	l.mu.Lock()
	defer l.mu.Unlock()
	defer delete(l.running, daemon)
	return l.running[daemon]
}

func (l *Lab) stop(daemon Daemon) error {
	p := l.take(daemon)
	if p == nil {
		return nil
	}
	if err := p.stop(); err != nil {
		return err
	}
	if strings.HasPrefix(string(daemon), string(Bobbin)) { // a JVM answers SIGTERM with status 143
		return p.err
	}
	return nil
}

func (l *Lab) isRunning(daemon Daemon) bool { return l.PID(daemon) != 0 }

// Check fails if a daemon has exited without being stopped.
func (l *Lab) Check() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	for daemon, p := range l.running {
		if p.HasExited() {
			return fmt.Errorf("%s ended with %v; its log ends:\n%s", daemon, p.cmd.ProcessState, l.logTail(daemon))
		}
	}
	return nil
}

// LogPath returns the file that takes a daemon's output.
func (l *Lab) LogPath(daemon Daemon) string { return l.path(string(daemon) + ".log") }

// Log returns all that a daemon has printed so far, over all of its starts.
func (l *Lab) Log(daemon Daemon) string {
	text, _ := os.ReadFile(l.LogPath(daemon)) // one that was never started has none
	return string(text)
}

func (l *Lab) logTail(daemon Daemon) string {
	lines := strings.SplitAfter(l.Log(daemon), "\n")
	return strings.Join(lines[max(len(lines)-logTailLines, 0):], "")
}
