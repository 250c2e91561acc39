package cdi

import (
	"debug/elf"
	"path"
	"slices"
	"strings"
)

// libraryDir is where NVIDIA's own images look for the driver.
const libraryDir = "/usr/local/nvidia/lib64"

// readHook takes what nvidia-cdi-hook would do. Its other commands guard or tune, and CUDA runs without them.
func (t *translator) readHook(args []string) {
	switch {
	case slices.Contains(args, "create-symlinks"):
		for _, pair := range valuesOf(args, "--link") {
			if target, name, found := strings.Cut(pair, "::"); found && target != "" {
				t.link(name, target)
			}
		}
	case slices.Contains(args, "update-ldcache"):
		for _, folder := range valuesOf(args, "--folder") {
			t.folders = append(t.folders, path.Clean(folder))
		}
	}
}

func valuesOf(args []string, flag string) (values []string) {
	for i, arg := range args {
		if value, joined := strings.CutPrefix(arg, flag+"="); joined {
			values = append(values, value)
		} else if arg == flag && i+1 < len(args) {
			values = append(values, args[i+1])
		}
	}
	return values
}

// linkLibraries stands in for ldconfig. Each library gets its soname beside it, and in a directory that has
// only the driver's, so that putting that on the search path hides none of the image's own.
func (t *translator) linkLibraries() {
	hooked := slices.Clone(t.Links)
	for _, mount := range t.Mounts {
		if dir := path.Dir(mount.Path); slices.Contains(t.folders, dir) {
			if name := soname(mount.Host); name != "" {
				t.link(path.Join(dir, name), path.Base(mount.Path))
				t.link(path.Join(libraryDir, name), mount.Path)
				t.Libraries = libraryDir
			}
		}
	}
	for _, link := range hooked { // such as libcuda.so, which some programs open
		if t.Libraries != "" && slices.Contains(t.folders, path.Dir(link.Path)) {
			t.link(path.Join(libraryDir, path.Base(link.Path)), link.Path)
		}
	}
}

// soname returns nothing for all but a 64-bit shared library.
func soname(file string) string {
	library, err := elf.Open(file)
	if err != nil {
		return ""
	}
	defer library.Close()
	names, _ := library.DynString(elf.DT_SONAME)
	if library.Class != elf.ELFCLASS64 || len(names) == 0 || strings.Contains(names[0], "/") {
		return ""
	}
	return names[0]
}
