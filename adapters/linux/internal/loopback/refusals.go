package loopback

import (
	"slices"

	"github.com/cilium/ebpf"
	"github.com/cilium/ebpf/asm"
	"github.com/cilium/ebpf/btf"
	"golang.org/x/sys/unix"
)

// Offsets in struct bpf_sock_addr.
const callAddress4, callAddress6, callPort, callProtocol = 4, 8, 24, 36

// mark has the caller's, or zero.
const mark = asm.R9

// loadRefusals returns programs that fail a connection at once, where the filters would leave it to time out.
// The promise does not rest on them, so a kernel that cannot take them does without.
func loadRefusals(submitters *ebpf.Map) []hook {
	number := &btf.Int{Name: "int", Size: 4, Encoding: btf.Signed}
	owners, err := ebpf.NewMap(&ebpf.MapSpec{
		Name: "bobbin_owners", Type: ebpf.SkStorage, KeySize: 4, ValueSize: 4, Key: number, Value: number, Flags: unix.BPF_F_NO_PREALLOC,
	})
	if err != nil {
		return nil
	}
	defer owners.Close()
	hooks, _ := loadHooks([]*ebpf.ProgramSpec{
		{Type: ebpf.CGroupSock, AttachType: ebpf.AttachCGroupInetSockCreate, Instructions: noteOwner(submitters, owners)},
		{Type: ebpf.CGroupSockAddr, AttachType: ebpf.AttachCGroupInet4Connect, Instructions: checkCall(submitters, owners, findListener4(callAddress4))},
		{Type: ebpf.CGroupSockAddr, AttachType: ebpf.AttachCGroupInet6Connect, Instructions: checkCall(submitters, owners, findListener6())},
	})
	return hooks
}

// noteOwner keeps its submitter's mark with each new socket.
func noteOwner(submitters, owners *ebpf.Map) asm.Instructions {
	return slices.Concat(asm.Instructions{
		asm.Mov.Reg(socket, asm.R1),
		asm.FnGetCurrentUidGid.Call(),
	}, findMark(submitters, allow), asm.Instructions{
		asm.Mov.Reg(mark, asm.R0),
	}, findOwner(owners, unix.BPF_SK_STORAGE_GET_F_CREATE, allow), asm.Instructions{
		asm.StoreMem(asm.R0, 0, mark, asm.Word),
	}, verdict(allow))
}

// findOwner has R0 point at what is kept with the socket, or jumps if nothing is.
func findOwner(owners *ebpf.Map, flags int32, none string) asm.Instructions {
	return asm.Instructions{
		asm.LoadMapPtr(asm.R1, owners.FD()),
		asm.Mov.Reg(asm.R2, socket),
		asm.Mov.Imm(asm.R3, 0),
		asm.Mov.Imm(asm.R4, flags),
		asm.FnSkStorageGet.Call(),
		asm.JEq.Imm(asm.R0, 0, none),
	}
}

// checkCall refuses a connection to another submitter's listener on loopback.
func checkCall(submitters, owners *ebpf.Map, findListener asm.Instructions) asm.Instructions {
	return slices.Concat(asm.Instructions{
		asm.Mov.Reg(subject, asm.R1),
		asm.LoadMem(asm.R2, subject, callProtocol, asm.Word),
		asm.JNE.Imm(asm.R2, unix.IPPROTO_TCP, allow),
		asm.Mov.Imm(mark, 0),
		asm.FnGetCurrentUidGid.Call(),
	}, findMark(submitters, "look"), asm.Instructions{
		asm.Mov.Reg(mark, asm.R0),
	}, labelled("look", findListener), asm.Instructions{
		asm.JEq.Imm(asm.R0, 0, allow).WithSymbol("found"),
		asm.Mov.Reg(socket, asm.R0),
	}, unlessOnLoopback("open"), asm.Instructions{
		asm.Mov.Imm(asm.R0, 0).WithSymbol(onLoopback),
	}, findOwner(owners, 0, "open"), asm.Instructions{
		asm.LoadMem(asm.R0, asm.R0, 0, asm.Word),
		asm.JEq.Reg(asm.R0, mark, "open"),
	}, release(socket, "closed"), verdict(refuse), release(socket, "open"), verdict(allow))
}

// findListener4 and findListener6 leave in R0 the socket that the call would reach on this host, if any.
func findListener4(address int16) asm.Instructions { return lookUp(address, 1) }

func findListener6() asm.Instructions {
	return slices.Concat(asm.Instructions{
		asm.LoadMem(asm.R2, subject, callAddress6, asm.Word),
		asm.LoadMem(asm.R3, subject, callAddress6+4, asm.Word),
		asm.Or.Reg(asm.R2, asm.R3),
		asm.JNE.Imm(asm.R2, 0, "version 6"),
		asm.LoadMem(asm.R2, subject, callAddress6+8, asm.Word),
		asm.JNE.Imm32(asm.R2, mapped, "version 6"),
	}, findListener4(callAddress6+12), asm.Instructions{asm.Ja.Label("found")}, labelled("version 6", lookUp(callAddress6, 4)))
}

// lookUp fills a struct bpf_sock_tuple with a destination of so many words, and no source.
func lookUp(address, words int16) (program asm.Instructions) {
	for i := range words {
		program = append(program,
			asm.StoreImm(asm.RFP, tuple+4*i, 0, asm.Word),
			asm.LoadMem(asm.R2, subject, address+4*i, asm.Word),
			asm.StoreMem(asm.RFP, tuple+4*(words+i), asm.R2, asm.Word))
	}
	return append(program,
		asm.StoreImm(asm.RFP, tuple+8*words, 0, asm.Half),
		asm.LoadMem(asm.R2, subject, callPort, asm.Word),
		asm.StoreMem(asm.RFP, tuple+8*words+2, asm.R2, asm.Half),
		asm.Mov.Reg(asm.R1, subject),
		asm.Mov.Reg(asm.R2, asm.RFP),
		asm.Add.Imm(asm.R2, tuple),
		asm.Mov.Imm(asm.R3, int32(8*words+4)),
		asm.Mov.Imm(asm.R4, ownNamespace),
		asm.Mov.Imm(asm.R5, 0),
		asm.FnSkLookupTcp.Call())
}
