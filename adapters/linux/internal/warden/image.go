package warden

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"bobbin/adapters/linux/internal/safefs"
	"bobbin/adapters/linux/internal/sandbox"
	"bobbin/adapters/linux/internal/script"
	"bobbin/domain"
	"bobbin/domain/images"
	"bobbin/domain/isolation"
)

// Hadoop's names for the output of an entry point.
const entryPointOut, entryPointErr = "stdout.txt", "stderr.txt"

// resolveLists frees the lists of what may be mounted of links. That is done once, since a tenant might later put one in an entry's place.
func resolveLists(rules images.Rules) images.Rules {
	resolveAll := func(names []string) (all []string) {
		for _, name := range names {
			all = append(all, cmp.Or(resolved(name), path.Clean(name)))
		}
		return all
	}
	for _, runtime := range []**images.Runtime{&rules.Docker, &rules.Runc} {
		if *runtime != nil {
			own := **runtime
			own.ReadOnly, own.Writable = resolveAll(own.ReadOnly), resolveAll(own.Writable)
			*runtime = &own
		}
	}
	return rules
}

// readImage judges the launch's environment by root's own rules, whatever the node has made of it.
func (l *launch) readImage() (err error) {
	rules := &l.warden.grant.Images
	if rules.AllowsAny() {
		l.request, err = rules.Read(l.secrets.Env)
	}
	switch {
	case err != nil:
		return err
	case (l.request == nil) != (len(l.Image) < 2), l.request == nil && l.secrets.Runtime() != "":
		return errors.New("its runtime is not the one that it was accepted for, so the node's settings have changed")
	case l.request != nil && !l.warden.privileged:
		return errors.New("only a node that is started as root can run an image")
	default:
		return nil
	}
}

func (l *launch) runsEntryPoint() bool { return l.request != nil && l.request.EntryPoint }

// outputNames returns those of the logs that the first process starts with.
func (l *launch) outputNames() (stdout, stderr string) {
	if l.runsEntryPoint() {
		return entryPointOut, entryPointErr
	}
	return prelaunchOut, prelaunchErr
}

// root opens the image, and all that its plan adds.
func (l *launch) root() (*sandbox.Root, error) {
	root := &sandbox.Root{Hostname: l.warden.grant.Images.HostnameOf(l.request, l.Container.String()), Offline: l.request.Offline}
	config, err := l.openImage(root)
	if err != nil {
		return nil, err
	}
	plan, err := l.planImage()
	if err != nil {
		return nil, err
	}
	for _, mount := range plan.Mounts {
		if err := l.addMount(root, mount); err != nil {
			return nil, err
		}
	}
	if err := addEtc(root, plan); err != nil {
		return nil, err
	}
	if l.setCommand(root, config); len(root.Argv) == 0 {
		return nil, errors.New("it has no command, and neither has its image")
	}
	if err := l.addDriver(root); err != nil {
		return nil, err
	}
	return root, l.warden.container(l.Placement).noteImage(config.StopSignal)
}

func (l *launch) openImage(root *sandbox.Root) (config *images.Config, _ error) {
	w := l.warden
	content, err := w.disks.local[l.Image[0].Disk].Tail(w.entryPath(l.Image[0]), w.config.Node.UID, 8*images.MostConfigBytes) // its JSON may spell more out
	if err == nil {
		config = &images.Config{}
		err = json.Unmarshal(content, config)
	}
	if err != nil {
		return nil, fmt.Errorf("read the image's config: %w", err)
	}
	for _, part := range l.Image[1:] {
		layer, err := l.keep(w.disks.local[part.Disk].Sub(w.entryPath(part)))
		if err != nil {
			return nil, err
		}
		root.Layers = append(root.Layers, layer.File())
	}
	root.Own, err = l.makePrivate("root", safefs.Owner{}, privateMode)
	return config, err
}

func (l *launch) planImage() (isolation.Furnishing, error) {
	w := l.warden
	runtime := w.grant.Images.Of(l.request.Runtime)
	guest := isolation.Guest{Container: l.describe(), Account: l.actor.as.Name, Tmpfs: l.request.Tmpfs, Listed: slices.Concat(runtime.ReadOnly, runtime.Writable)}
	for _, mount := range l.request.Mounts {
		if !mount.IsResource() {
			source := resolved(mount.Source)
			if source == "" && l.request.Runtime == images.Runc { // as in Hadoop
				continue
			}
			if err := w.grant.Mount(l.request.Runtime, mount, source); err != nil {
				return isolation.Furnishing{}, err
			}
			mount.Source = source
		}
		guest.Mounts = append(guest.Mounts, mount)
	}
	return w.host().InImage(guest)
}

func (l *launch) addMount(root *sandbox.Root, mount isolation.Mount) (err error) {
	bind := sandbox.Bind{Target: mount.Target, Writable: mount.Writable, Frozen: !mount.Follows}
	switch mount.Source {
	case isolation.NewTmp:
		root.Dirs = append(root.Dirs, sandbox.Dir{Path: mount.Target, Mode: stickyMode})
		return nil
	case isolation.NewHome:
		root.Dirs = append(root.Dirs, sandbox.Dir{Path: mount.Target, Owner: asOwner(l.actor.as), Mode: privateMode})
		return nil
	case isolation.NodeDir:
		bind.Source, err = l.openNodeDir(mount.Target)
	case isolation.Pooled:
		bind, err = l.openPooled(mount.Target, mount.Name)
	case isolation.Resource:
		err = l.openResource(mount.From, &bind)
	case isolation.HostPath:
		if mount.Writable {
			l.actor.exposed.Store(true)
		}
		bind.Source, err = l.keepFile(safefs.PinReal(mount.From))
	}
	root.Mounts = append(root.Mounts, bind)
	return err
}

func (l *launch) openResource(name string, bind *sandbox.Bind) (err error) {
	at := slices.IndexFunc(l.Links, func(link domain.Link) bool { return path.Clean(link.Name) == name })
	if at < 0 {
		return fmt.Errorf("the mount of %.300q is refused: it is neither an absolute path nor one of the container's resources", name)
	}
	entry := l.Links[at].Target
	if bind.Source, err = l.keepFile(l.warden.disks.local[entry.Disk].Pin(l.warden.entryPath(entry))); err == nil && entry.Pooled {
		bind.Mapping, err = l.warden.mappingFor(l.actor)
	}
	return err
}

func addEtc(root *sandbox.Root, plan isolation.Furnishing) error {
	files := map[string]sandbox.File{}
	for name, lines := range plan.Etc {
		files[name] = sandbox.File{Content: []byte(lines), Extends: true}
	}
	for name, from := range plan.HostEtc {
		content, err := readHostFile(from, plan.Etc[name] != "")
		if safefs.UnlessMissing(err) != nil {
			return err
		}
		files[name] = sandbox.File{Content: append(files[name].Content, content...)}
	}
	if root.Offline {
		files["hosts"] = sandbox.File{Content: []byte("127.0.0.1 localhost " + root.Hostname + "\n::1 localhost\n")}
	}
	if root.Hostname != "" {
		files["hostname"] = sandbox.File{Content: []byte(root.Hostname + "\n")}
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		file := files[name]
		file.Path = "/etc/" + name
		root.Files = append(root.Files, file)
	}
	return nil
}

// readHostFile reads one that a job has chosen only if anyone may, since a mount would have kept its mode.
func readHostFile(name string, isJobs bool) ([]byte, error) {
	const most = 64 << 20
	if !isJobs {
		return os.ReadFile(name)
	}
	dir, err := safefs.OpenReal(path.Dir(name))
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	file, err := dir.OpenIf(path.Base(name), func(inode safefs.Inode) error {
		if !inode.Regular || !inode.Public {
			return errors.New("it is to take the place of passwd or group, and is no file that all can read")
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, most))
}

func (l *launch) setCommand(root *sandbox.Root, config *images.Config) {
	host, _ := os.Hostname() // without one, only the variable is empty
	root.Env, root.Dir = []string{"HOSTNAME=" + cmp.Or(root.Hostname, host)}, l.workDir()
	if !l.runsEntryPoint() {
		root.Env, root.Argv = append(root.Env, config.Environment()...), config.Argv([]string{"bash", l.workDir(script.Name)})
		return
	}
	for _, v := range append(l.variables(), l.storeVariables()...) {
		if !v.Given && v.Name != "PWD" && !strings.HasPrefix(v.Name, "PRELAUNCH_") {
			root.Env = append(root.Env, v.Name+"="+v.Value)
		}
	}
	root.Env = append(root.Env, config.Environment()...)
	arguments, expand := l.secrets.Argv, strings.NewReplacer()
	if len(arguments) == 0 {
		root.Dir = config.Dir()
	}
	if len(l.secrets.Commands) > 0 { // or else it is none of YARN's launches, and has no markers
		expand = l.warden.script.Markers(l.logDir())
		arguments = images.Arguments(expand.Replace(strings.Join(l.secrets.Commands, ",")))
	}
	for _, name := range slices.Sorted(maps.Keys(l.secrets.Env)) {
		root.Env = append(root.Env, name+"="+expand.Replace(l.secrets.Env[name]))
	}
	root.Argv = config.Argv(arguments)
}
