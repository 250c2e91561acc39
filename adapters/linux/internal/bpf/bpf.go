// Package bpf has what the warden's BPF programs have in common.
package bpf

import (
	"fmt"
	"sync"

	"github.com/cilium/ebpf"
	"golang.org/x/sys/unix"
)

var memoryLimit sync.Mutex

// WithMemory runs load without a limit on locked memory, against which kernels before 5.11 count maps and programs.
// The limit comes back afterwards, since containers inherit it.
func WithMemory(load func() error) error {
	memoryLimit.Lock()
	defer memoryLimit.Unlock()
	var before unix.Rlimit
	none := unix.Rlimit{Cur: unix.RLIM_INFINITY, Max: unix.RLIM_INFINITY}
	if unix.Prlimit(0, unix.RLIMIT_MEMLOCK, &none, &before) == nil { // or else load tells whether it mattered
		defer func() { _ = unix.Prlimit(0, unix.RLIMIT_MEMLOCK, &before, nil) }()
	}
	return load()
}

// OnlyMap returns the map of a program that has one.
func OnlyMap(program *ebpf.Program) (*ebpf.Map, error) {
	info, err := program.Info()
	if err != nil {
		return nil, err
	}
	maps, _ := info.MapIDs()
	if len(maps) != 1 {
		return nil, fmt.Errorf("the BPF program %q has %d maps, and Bobbin's has one", info.Name, len(maps))
	}
	return ebpf.NewMapFromID(maps[0])
}

// MapOf returns a program's map of some name, or nil.
func MapOf(program *ebpf.Program, name string) (*ebpf.Map, error) {
	info, err := program.Info()
	if err != nil {
		return nil, err
	}
	ids, _ := info.MapIDs()
	for _, id := range ids {
		found, err := ebpf.NewMapFromID(id)
		if err != nil {
			return nil, err
		}
		if about, err := found.Info(); err == nil && about.Name == name {
			return found, nil
		}
		found.Close()
	}
	return nil, nil
}
