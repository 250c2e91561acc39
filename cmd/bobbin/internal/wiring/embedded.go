package wiring

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"bobbin/adapters/linux"
	"bobbin/adapters/loop"
	"bobbin/adapters/settings"
	"bobbin/adapters/siteconf"
	"bobbin/adapters/standalone"
	"bobbin/cmd/bobbin/internal/transfers"
	"bobbin/domain"
	"bobbin/ports"
)

// Embedded is a node and its warden in this process. The node has no listener, so it need not give up root.
type Embedded struct {
	Config *siteconf.Config
	// StateDir is empty if nothing is to be kept.
	StateDir string
	Cluster  *standalone.Cluster
	// Proxy is nil without HTTPS.
	Proxy     *standalone.Proxy
	Console   func(id domain.ContainerID) (stdout, stderr io.Writer)
	Downloads *transfers.Board
	Observer  ports.Observer
	Say       func(text string)
}

// Run returns once all the cluster's containers have ended, or ctx has, and the node has stopped.
func (e *Embedded) Run(ctx context.Context) (err error) {
	dir, err := makeNodeDir(e.StateDir)
	if err != nil {
		return err
	}
	var unclean error
	if e.StateDir == "" {
		defer func() {
			if unclean == nil {
				err = cmp.Or(os.RemoveAll(dir), err)
			}
		}()
	}
	s, err := e.settings(dir)
	if err != nil {
		return err
	}
	if s.Host.Progress, err = e.Downloads.Open(); err != nil {
		return err
	}
	defer e.Downloads.Close()
	warden, err := linux.Open(s.Host)
	if err != nil {
		return err
	}
	defer warden.Close()
	if e.Proxy != nil { // only now that the directory is locked
		stop, err := e.Proxy.Start(dir, e.Cluster, e.Say)
		if err != nil {
			return err
		}
		defer stop()
	}
	storeDir, err := os.OpenRoot(warden.StoreDir())
	if err != nil {
		return err
	}
	defer storeDir.Close()
	n, err := assemble(new(designOf(&s)), surroundings{
		dir: storeDir, host: warden.Host, manager: e.Cluster,
		observers: []ports.Observer{e.Downloads, e.Observer, tagProblems(e.Say)},
		complain:  func(problem string, cause error) { e.Say(problem + ": " + cause.Error()) },
	})
	if err != nil {
		return err
	}
	defer n.close()
	n.Begin()
	err = runUntilStopped(ctx, e.Cluster, n.Loop)
	n.RequestStop()
	if unclean = n.Wait(); unclean != nil {
		return fmt.Errorf("%w; run again with --state %s to clean up", unclean, dir)
	}
	return err
}

func (e *Embedded) settings(dir string) (settings.Node, error) {
	s, err := settings.Embedded(e.Config, dir, e.Cluster.AsksForGPUs())
	if err != nil {
		return s, err
	}
	for _, notice := range s.Notices {
		e.Say(notice)
	}
	s.Host.Console, s.Host.Warn = e.Console, e.Say
	if e.StateDir == "" {
		s.Host.Temporary = true
		s.Core.LogRetention, s.Core.DeleteDelay, s.RecordingBytes = 0, 0, 0
		s.Host.DebugInfo = linux.DebugInfo{}
	}
	return s, nil
}

// tagProblems reports a mapping file that breaks during a run.
type tagProblems func(text string)

func (say tagProblems) Observe(_ time.Time, event domain.Event, _ []domain.Effect) {
	done, _ := event.(domain.Done)
	if file := (domain.WatchTags{}).ResultOf(done); file.Problem != "" {
		say("the last good mapping stays in force: " + file.Problem)
	}
}

func makeNodeDir(stateDir string) (dir string, err error) {
	if stateDir == "" {
		stateDir, err = os.MkdirTemp(temporaryParent(), "bobbin-run-")
	} else {
		err = os.MkdirAll(stateDir, 0o700)
	}
	if err != nil {
		return "", err
	}
	return filepath.Abs(stateDir)
}

// temporaryParent returns the first place from which a shipped program could run. A hardened host forbids that in /tmp.
func temporaryParent() string {
	home, _ := os.UserHomeDir()
	for _, dir := range []string{os.TempDir(), "/var/tmp", "/var/lib", home} {
		var mount unix.Statfs_t
		if err := unix.Statfs(dir, &mount); err != nil && dir == os.TempDir() {
			break // which is worth the caller's error
		}
		if mount.Flags&unix.ST_NOEXEC == 0 && unix.Access(dir, unix.W_OK) == nil {
			return dir
		}
	}
	return os.TempDir()
}

// runUntilStopped returns the cause, if ctx or the node ends before the containers do.
func runUntilStopped(ctx context.Context, cluster *standalone.Cluster, node *loop.Loop) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	go func() {
		select {
		case <-node.Halted():
			cancel(errors.New("the node stopped early"))
		case <-ctx.Done():
		}
	}()
	err := cluster.Run(ctx, node)
	return cmp.Or(context.Cause(ctx), err)
}
