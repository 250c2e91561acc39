// Package gpubar has the kernel keep each container from all GPUs but its own, and keeps the nodes of one host from sharing one.
//
// The bar is a BPF program on the container's v2 cgroup. The kernel asks that on a hybrid host too, before v1's devices
// controller, so one mechanism serves both. It lasts as long as the cgroup, whatever becomes of the warden.
package gpubar

import (
	"fmt"
	"os"

	"github.com/cilium/ebpf"
	"github.com/cilium/ebpf/asm"
	"github.com/cilium/ebpf/link"
	"golang.org/x/sys/unix"

	"bobbin/adapters/linux/internal/cgroup"
	"bobbin/domain"
)

// Every user of a GPU needs these two devices, which share the GPUs' major number.
const (
	modesetMinor = 254
	controlMinor = 255
)

// Bar bars the character devices of one major number. It is safe for concurrent use.
type Bar struct {
	major uint32
	none  *ebpf.Program // shared by the containers that have no GPU
}

// Open fails if the kernel would not take such a program.
func Open(major uint32) (*Bar, error) {
	none, err := load(major, nil)
	if err != nil {
		return nil, err
	}
	return &Bar{major: major, none: none}, nil
}

func load(major uint32, own []domain.GPUMinor) (*ebpf.Program, error) {
	const kindAt, majorAt, minorAt, allow = 0, 4, 8, "allow" // in struct bpf_cgroup_dev_ctx
	instructions := asm.Instructions{
		asm.LoadMem(asm.R2, asm.R1, kindAt, asm.Word),
		asm.And.Imm(asm.R2, 0xffff), // the upper half is the access
		asm.JNE.Imm(asm.R2, unix.BPF_DEVCG_DEV_CHAR, allow),
		asm.LoadMem(asm.R2, asm.R1, majorAt, asm.Word),
		asm.JNE.Imm(asm.R2, int32(major), allow),
		asm.LoadMem(asm.R2, asm.R1, minorAt, asm.Word),
	}
	for _, minor := range append([]domain.GPUMinor{modesetMinor, controlMinor}, own...) {
		instructions = append(instructions, asm.JEq.Imm(asm.R2, int32(minor), allow))
	}
	instructions = append(instructions, asm.Mov.Imm(asm.R0, 0), asm.Return(), asm.Mov.Imm(asm.R0, 1).WithSymbol(allow), asm.Return())
	program, err := ebpf.NewProgram(&ebpf.ProgramSpec{Name: "bobbin_gpus", Type: ebpf.CGroupDevice, Instructions: instructions})
	if err != nil {
		return nil, fmt.Errorf("load the BPF program that bars GPUs: %w", err)
	}
	return program, nil
}

// Confine must come before the cgroup's first process, since the kernel asks only when a device is opened.
func (b *Bar) Confine(group cgroup.Group, own []domain.GPUMinor) (err error) {
	program := b.none
	if len(own) > 0 {
		if program, err = load(b.major, own); err != nil {
			return err
		}
		defer program.Close()
	}
	dir, err := os.Open(string(group))
	if err != nil {
		return err
	}
	defer dir.Close()
	// A link would end with this process. The flag keeps the programs of the cgroups above, such as systemd's, in force.
	err = link.RawAttachProgram(link.RawAttachProgramOptions{
		Target: int(dir.Fd()), Program: program, Attach: ebpf.AttachCGroupDevice, Flags: unix.BPF_F_ALLOW_MULTI,
	})
	if err != nil {
		return fmt.Errorf("bar it from GPUs: %w", err)
	}
	return nil
}

// Close leaves containers barred.
func (b *Bar) Close() { b.none.Close() }
