// Package cdi says what an image needs of the host in order to use some GPUs, by the files of the Container Device Interface.
//
// Those files also name hooks, which a runtime runs as root against the image. Bobbin runs none. It does the work of
// NVIDIA's two that matter by links and a variable.
package cdi

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
	registry "tags.cncf.io/container-device-interface/pkg/cdi"
	specs "tags.cncf.io/container-device-interface/specs-go"

	"bobbin/domain"
)

const (
	kind = "nvidia.com/gpu"
	// mostBytes bounds a file, which the library reads whole and in the warden.
	mostBytes = 8 << 20
)

// Edits are additions to an image. All paths are absolute and clean, and no list has one twice.
type Edits struct {
	// Devices are the host's nodes, and Mounts its other files, which are read-only.
	Devices, Mounts []Bind
	Links           []Link
	Env             map[string]string
	// Libraries, unless empty, is a directory for the end of LD_LIBRARY_PATH.
	Libraries string
}

// Bind puts something of the host at a path in the image.
type Bind struct{ Host, Path string }

// Link is a symbolic one in the image.
type Link struct{ Path, Target string }

// Resolve reads the files anew, since they change with the driver. A GPU is found by its device number,
// because the names in those files are indexes or UUIDs as the operator chose, and indexes drift.
func Resolve(dirs []string, major uint32, minors []domain.GPUMinor) (Edits, error) {
	if err := checkSizes(dirs); err != nil {
		return Edits{}, err
	}
	cache, err := registry.NewCache(registry.WithSpecDirs(dirs...), registry.WithAutoRefresh(false))
	if err != nil {
		return Edits{}, err
	}
	var common, own []specs.ContainerEdits
	for _, minor := range minors {
		device := find(cache, major, minor)
		if device == nil {
			return Edits{}, unknown(cache, dirs, minor)
		}
		common, own = append(common, device.GetSpec().ContainerEdits), append(own, device.ContainerEdits)
	}
	return translate(append(common, own...))
}

func checkSizes(dirs []string) error {
	for _, dir := range dirs {
		entries, _ := os.ReadDir(dir) // most hosts lack one of them
		for _, entry := range entries {
			file := path.Join(dir, entry.Name())
			if info, err := os.Stat(file); err == nil && info.Size() > mostBytes && slices.Contains([]string{".json", ".yaml"}, path.Ext(file)) {
				return fmt.Errorf("the CDI file %s has more than %d bytes", file, mostBytes)
			}
		}
	}
	return nil
}

func unknown(cache *registry.Cache, dirs []string, minor domain.GPUMinor) error {
	err := fmt.Errorf(`no CDI file in %s describes the GPU with the minor number %d; "nvidia-ctk cdi generate --output=/etc/cdi/nvidia.yaml" writes one`,
		strings.Join(dirs, ", "), minor)
	faults := cache.GetErrors()
	for _, file := range slices.Sorted(maps.Keys(faults)) {
		err = errors.Join(err, fmt.Errorf("%s cannot be used: %w", file, errors.Join(faults[file]...)))
	}
	return err
}

// find returns the device that has this GPU and no other. A slice of a GPU, whose name has a colon or begins with MIG, is not the GPU.
func find(cache *registry.Cache, major uint32, minor domain.GPUMinor) (best *registry.Device) {
	for _, qualified := range cache.ListDevices() {
		name, isGPU := strings.CutPrefix(qualified, kind+"=")
		if !isGPU || strings.Contains(name, ":") || strings.HasPrefix(name, "MIG-") {
			continue
		}
		device := cache.GetDevice(qualified)
		if slices.Equal(gpusIn(device.ContainerEdits.DeviceNodes, major), []domain.GPUMinor{minor}) &&
			(best == nil || device.GetSpec().GetPriority() > best.GetSpec().GetPriority()) {
			best = device
		}
	}
	return best
}

func gpusIn(nodes []*specs.DeviceNode, major uint32) (minors []domain.GPUMinor) {
	const firstControlMinor = 254
	for _, node := range nodes {
		var stat unix.Stat_t
		if unix.Stat(cmp.Or(node.HostPath, node.Path), &stat) != nil || stat.Mode&unix.S_IFMT != unix.S_IFCHR {
			continue
		}
		if unix.Major(stat.Rdev) == major && unix.Minor(stat.Rdev) < firstControlMinor {
			minors = append(minors, domain.GPUMinor(unix.Minor(stat.Rdev)))
		}
	}
	return minors
}

// translator lets the first claim on a path stand.
type translator struct {
	Edits
	taken   map[string]bool
	folders []string // of libraries
	err     error
}

func translate(all []specs.ContainerEdits) (Edits, error) {
	t := &translator{Edits: Edits{Env: map[string]string{}}, taken: map[string]bool{}}
	for _, edits := range all {
		for _, variable := range edits.Env {
			name, value, _ := strings.Cut(variable, "=")
			t.Env[name] = value
		}
		for _, node := range edits.DeviceNodes {
			t.bind(&t.Devices, cmp.Or(node.HostPath, node.Path), node.Path)
		}
		for _, mount := range edits.Mounts {
			if mount.Type != "" && mount.Type != "bind" && mount.Type != "none" {
				t.err = cmp.Or(t.err, fmt.Errorf("a CDI file asks for a mount of the type %.40q, and Bobbin makes only binds", mount.Type))
			}
			t.bind(&t.Mounts, mount.HostPath, mount.ContainerPath)
		}
	}
	for _, edits := range all {
		for _, hook := range edits.Hooks {
			t.readHook(hook.Args)
		}
	}
	t.linkLibraries()
	return t.Edits, t.err
}

// take reports whether a path in the image was still free.
func (t *translator) take(name string) bool {
	if !path.IsAbs(name) || path.Clean(name) == "/" {
		t.err = cmp.Or(t.err, fmt.Errorf("a CDI file has %.200q where an absolute path beneath / belongs", name))
		return false
	}
	free := !t.taken[path.Clean(name)]
	t.taken[path.Clean(name)] = true
	return free
}

func (t *translator) bind(list *[]Bind, host, name string) {
	if !path.IsAbs(host) {
		t.err = cmp.Or(t.err, fmt.Errorf("a CDI file has %.200q where an absolute path of the host belongs", host))
	} else if t.take(name) {
		*list = append(*list, Bind{Host: path.Clean(host), Path: path.Clean(name)})
	}
}

func (t *translator) link(name, target string) {
	if t.take(name) {
		t.Links = append(t.Links, Link{Path: path.Clean(name), Target: target})
	}
}
