package warden

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"bobbin/adapters/linux/internal/cdi"
	"bobbin/adapters/linux/internal/safefs"
	"bobbin/adapters/linux/internal/sandbox"
)

// addDriver gives an image the devices of its GPUs, and the host's driver. It comes after the command has its environment.
func (l *launch) addDriver(root *sandbox.Root) error {
	config := l.warden.config.GPUs
	if config == nil || len(l.GPUs) == 0 {
		return nil
	}
	edits, err := cdi.Resolve(config.SpecDirs, config.Major, l.GPUs)
	if err != nil {
		return err
	}
	for _, bind := range slices.Concat(edits.Devices, edits.Mounts) {
		host := resolved(bind.Host)
		if host == "" {
			return fmt.Errorf("a CDI file names %.300q, which the host lacks; generate that file again after each change of the driver", bind.Host)
		}
		source, err := l.keepFile(safefs.PinReal(host))
		if err != nil {
			return err
		}
		root.Mounts = append(root.Mounts, sandbox.Bind{Source: source, Target: bind.Path, Frozen: true, Devices: slices.Contains(edits.Devices, bind)})
	}
	for _, link := range edits.Links {
		root.Links = append(root.Links, sandbox.Link(link))
	}
	for _, name := range slices.Sorted(maps.Keys(edits.Env)) {
		root.Env = append(root.Env, name+"="+edits.Env[name])
	}
	for _, v := range l.gpuVariables() { // NVIDIA's images say "all", and its CDI files "void"
		root.Env = append(root.Env, v.Name+"="+v.Value)
	}
	if l.libraries = edits.Libraries; l.libraries != "" { // a script adds it again, since the job may set that variable
		root.Env = append(root.Env, withLibraries(root.Env, l.libraries))
	}
	return nil
}

// withLibraries returns the search path of an environment, with a directory at its end.
func withLibraries(env []string, dir string) string {
	const name = "LD_LIBRARY_PATH="
	last := name
	for _, variable := range env {
		if strings.HasPrefix(variable, name) {
			last = variable
		}
	}
	if last == name {
		return name + dir
	}
	return last + ":" + dir
}
