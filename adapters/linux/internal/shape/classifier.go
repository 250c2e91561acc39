package shape

import (
	"fmt"

	"github.com/cilium/ebpf"
	"github.com/cilium/ebpf/asm"
	"golang.org/x/sys/unix"

	"bobbin/adapters/linux/internal/bpf"
)

// maxContainers is far more than a node runs, and fewer than a qdisc has class numbers.
const maxContainers = 8192

// newClassifier returns a program that looks up the v2 cgroup of a packet's socket in a table of classes.
// Unlike net_cls, it works on every host, and leaves the class id free to be a tag.
func newClassifier() (*ebpf.Program, *ebpf.Map, error) {
	table, err := ebpf.NewMap(&ebpf.MapSpec{
		Name: "bobbin_classes", Type: ebpf.Hash, KeySize: 8, ValueSize: 4, MaxEntries: maxContainers, Flags: unix.BPF_F_NO_PREALLOC,
	})
	if err != nil {
		return nil, nil, fmt.Errorf("make a BPF map: %w", err)
	}
	const key, unknown = -8, "unknown"
	program, err := ebpf.NewProgram(&ebpf.ProgramSpec{Name: "bobbin_classify", Type: ebpf.SchedCLS, Instructions: asm.Instructions{
		asm.FnSkbCgroupId.Call(),
		asm.StoreMem(asm.RFP, key, asm.R0, asm.DWord),
		asm.LoadMapPtr(asm.R1, table.FD()),
		asm.Mov.Reg(asm.R2, asm.RFP),
		asm.Add.Imm(asm.R2, key),
		asm.FnMapLookupElem.Call(),
		asm.JEq.Imm(asm.R0, 0, unknown), // zero is also "no match", which means the default class
		asm.LoadMem(asm.R0, asm.R0, 0, asm.Word),
		asm.Return().WithSymbol(unknown),
	}})
	if err != nil {
		table.Close()
		return nil, nil, fmt.Errorf("load a BPF classifier: %w", err)
	}
	return program, table, nil
}

// tableOf returns the table of a classifier that an earlier run attached. Its filter has kept both alive.
func tableOf(programID int) (*ebpf.Map, error) {
	program, err := ebpf.NewProgramFromID(ebpf.ProgramID(programID))
	if err != nil {
		return nil, err
	}
	defer program.Close()
	return bpf.OnlyMap(program)
}
