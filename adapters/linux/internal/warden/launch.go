package warden

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"

	"bobbin/adapters/internal/amstore"
	"bobbin/adapters/linux/internal/safefs"
	"bobbin/adapters/linux/internal/sandbox"
	"bobbin/adapters/linux/internal/script"
	"bobbin/domain"
	"bobbin/domain/images"
	"bobbin/ports"
)

const (
	prelaunchOut = "prelaunch.out"
	prelaunchErr = "prelaunch.err"
)

// launch is one container being set up.
type launch struct {
	domain.Launch
	warden  *Warden
	actor   actor
	secrets *ports.LaunchContext
	request *images.Request // nil on the host
	// libraries, unless empty, is where its image has those of the GPUs' driver.
	libraries string

	userDirs, logDirs []safefs.Dir // the tenant's and the application's, in the order of LocalDirs and LogDirs
	otherDirs         []safefs.Dir // the tenant's on the other disks in service
	work, private     safefs.Dir   // its working directory, and the parent of its /tmp and HOME
	symlinks          []symlink
	shortcut          string
	stores            amstore.Delivery
	stdout, stderr    *os.File
	files             []*os.File // to close afterwards
}

// keep closes a directory when the launch is over.
func (l *launch) keep(dir safefs.Dir, err error) (safefs.Dir, error) {
	if err == nil {
		l.files = append(l.files, dir.File())
	}
	return dir, err
}

func (l *launch) keepFile(file *os.File, err error) (*os.File, error) {
	if err == nil {
		l.files = append(l.files, file)
	}
	return file, err
}

// Launch implements [ports.Host].
func (w *Warden) Launch(ctx context.Context, request domain.Launch, secrets *ports.LaunchContext) error {
	return blameHost(w.launch(ctx, request, secrets))
}

func (w *Warden) launch(ctx context.Context, request domain.Launch, secrets *ports.LaunchContext) error {
	endTurn, err := w.turns.take(ctx, request.Container.Subject())
	if err != nil {
		return err
	}
	defer endTurn()
	a, err := w.enter(request.Tenant, request.Container.App())
	if err != nil {
		return err
	}
	defer a.leave()
	l := &launch{Launch: request, warden: w, actor: a, secrets: secrets}
	defer func() {
		for _, file := range l.files {
			file.Close()
		}
	}()
	status, err := l.keepFile(l.begin(ctx))
	if status == nil || err != nil {
		return err
	}
	if err := l.check(ctx); err != nil { // only now, so that a repeat of a launch that was made succeeds
		return errors.Join(err, w.container(l.Placement).removeRecords())
	}
	if err := w.checkInService(slices.Concat(l.LocalDirs, l.LogDirs)...); err != nil {
		return err
	}
	if err := l.openTrees(ctx); err != nil {
		return err
	}
	if err := l.ownPooled(ctx); err != nil {
		return err
	}
	if l.symlinks, err = w.expand(l.Links); err != nil {
		return err
	}
	if l.stores, err = amstore.Unpack(secrets.Credentials); err != nil {
		return err
	}
	if err := l.start(status); err != nil {
		return err
	}
	l.writeDebugInfo(ctx)
	return nil
}

func (l *launch) check(ctx context.Context) error {
	if err := l.readImage(); err != nil {
		return err
	}
	if err := l.warden.checkTargets(ctx, l.Links); err != nil {
		return err
	}
	return l.warden.checkParts(ctx, l.Image)
}

// begin makes the status file. It returns nil if an earlier launch got as far as a process.
func (l *launch) begin(ctx context.Context) (*os.File, error) {
	c := l.warden.container(l.Placement)
	if l.isForgotten(c) {
		return nil, domain.Shortage.Mark(errors.New("it has run on this node already, which has lost the record of that"))
	}
	status, err := c.createRecords()
	if !errors.Is(err, fs.ErrExist) {
		return status, err
	}
	// In this order: a shell that ends in between has written its pid by then.
	if alive, err := c.processes().alive(); alive || err != nil || c.status().started {
		return nil, err
	}
	if l.Again {
		err = c.reset(ctx, nil)
	} else {
		err = c.remove(ctx, false)
	}
	if err != nil {
		return nil, err
	}
	return c.createRecords()
}

// isForgotten reports whether the container has logs and no records. Logs outlive a lost state directory, so they tell of a token that was used, whatever the clocks say.
func (l *launch) isForgotten(c container) bool {
	w := l.warden
	if _, err := w.records.Stat(c.statusPath()); l.Again || err == nil {
		return false
	}
	return slices.ContainsFunc(l.LogDirs, func(disk string) bool {
		if w.checkInService(disk) != nil {
			return false
		}
		name := l.Container.App().String() + "/" + l.Container.String()
		_, err := workOn(w.disks.hangs, disk, func() (fs.FileInfo, error) { return w.disks.logs[disk].Stat(name) })
		return err == nil
	})
}

func (l *launch) openTrees(ctx context.Context) error {
	w := l.warden
	userDir := func(disk string) (safefs.Dir, error) {
		return l.keep(workOn(w.disks.hangs, disk, func() (safefs.Dir, error) { return w.userDir(ctx, disk, l.Tenant.User, l.actor) }))
	}
	for _, disk := range l.LocalDirs {
		dir, err := userDir(disk)
		if err != nil {
			return err
		}
		l.userDirs = append(l.userDirs, dir)
	}
	// Spark's executors read each other's files, which may lie on a disk that has since filled up.
	for disk := range w.disksInService().local {
		if slices.Contains(l.LocalDirs, disk) {
			continue
		}
		if dir, err := userDir(disk); err == nil {
			l.otherDirs = append(l.otherDirs, dir)
		} else if l.hasOwnResourceOn(disk) {
			return err
		}
	}
	for _, disk := range l.LogDirs {
		dir, err := l.keep(workOn(w.disks.hangs, disk, func() (safefs.Dir, error) {
			return w.openLogDir(ctx, disk, l.Container.App(), l.Tenant.User, l.actor)
		}))
		if err != nil {
			return err
		}
		l.logDirs = append(l.logDirs, dir)
	}
	return nil
}

func (l *launch) hasOwnResourceOn(disk string) bool {
	return slices.ContainsFunc(l.Links, func(link domain.Link) bool {
		return link.Target.Disk == disk && link.Target.Visibility != domain.Public && !link.Target.Pooled
	})
}

func (l *launch) workDir(names ...string) string {
	return l.userDirs[0].Path(append([]string{workPath(l.Container)}, names...)...)
}

func (l *launch) logDir(names ...string) string {
	return l.logDirs[0].Path(append([]string{l.Container.String()}, names...)...)
}

func (l *launch) start(status *os.File) error {
	w := l.warden
	c := w.container(l.Placement)
	command := sandbox.Command{
		Path: "/bin/sh", Args: []string{"sh", "-c", w.parentShell, l.Container.String(), l.workDir(script.Name)},
		Dir: l.workDir(), Owner: new(asOwner(l.actor.as)), Groups: l.actor.groups, Env: l.passwords(),
	}
	var err error
	if l.request == nil {
		command.View, err = l.view()
	} else {
		command.Args = []string{"sh", l.Container.String()}
		command.Root, err = l.root()
	}
	if err != nil {
		return err
	}
	if err := l.provide(&command); err != nil {
		return err
	}
	command.NoteConfinement()
	null, err := l.keepFile(os.Open(os.DevNull))
	if err != nil {
		return err
	}
	return sandbox.OnThread(func(thread sandbox.Thread) error {
		if err := thread.As(w.maker(l.actor), l.makeDirs); err != nil {
			return err
		}
		if err := thread.As(asOwner(l.actor.as), l.furnish); err != nil {
			return err
		}
		if l.shortcut != "" {
			command.Env = append(command.Env, shortcutVariable+"="+l.shortcut)
		}
		output, err := l.connectConsole()
		if err != nil {
			return err
		}
		command.Files = []*os.File{null, l.stdout, l.stderr, status}
		if w.opaqueShell != nil {
			w.opaqueShell.Run(&command)
		}
		shell, err := thread.Start(command)
		if err == nil {
			c.watch(shell, output)
		}
		return err
	})
}

// makeDirs makes the application's directories and the container's, of which the first is its working directory. It runs with their maker's rights.
func (l *launch) makeDirs() error {
	maker := l.warden.maker(l.actor)
	for i, user := range l.userDirs {
		app, err := l.keep(ensureInUserDir(user, appPath(l.Container.App()), maker))
		if err != nil {
			return err
		}
		own, err := l.keep(app.EnsureOwned(l.Container.String(), maker, workDirMode|inheritGroup))
		if err != nil {
			return err
		}
		if i == 0 {
			l.work = own
		}
	}
	return nil
}

// furnish makes all else that lies within the tenant's own directories. It runs with the tenant's rights.
func (l *launch) furnish() error {
	stdout, stderr := l.outputNames()
	for i, app := range l.logDirs {
		logs, err := l.keep(app.Ensure(l.Container.String(), workDirMode))
		if err == nil && i == 0 {
			l.stdout, err = l.keepFile(createAnew(logs, stdout))
		}
		if err == nil && i == 0 {
			l.stderr, err = l.keepFile(createAnew(logs, stderr))
		}
		if err != nil {
			return err
		}
	}
	settings := l.warden.script
	settings.InImage, settings.Libraries = l.request != nil, l.libraries
	owned := append(l.variables(), l.storeVariables()...)
	text := settings.Write(l.secrets, owned, l.logDir())
	l.shortcut = settings.Shortcut(l.secrets, owned, l.logDir())
	tokens, err := script.Tokens(l.secrets.Credentials)
	if err != nil {
		return err
	}
	err = errors.Join(unless(isTaken, l.work.Mkdir("tmp", workDirMode)), l.work.Write(script.Name, text, 0o700), l.work.Write(script.TokenFile, tokens, 0o600), l.writeStores())
	for i := 0; err == nil && i < len(l.symlinks); i++ {
		err = l.symlinks[i].makeIn(l.work, l.Again)
	}
	return err
}
