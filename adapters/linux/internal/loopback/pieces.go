package loopback

import (
	"encoding/binary"

	"github.com/cilium/ebpf"
	"github.com/cilium/ebpf/asm"
	"golang.org/x/sys/unix"
)

// Offsets in struct bpf_sock.
const socketInterface, socketFamily, socketProtocol, socketAddress4, socketAddress6, socketState = 0, 4, 12, 24, 28, 72

const loopbackInterface, ownNamespace = 1, -1

// Labels that the pieces share.
const allow, refuse, onLoopback = "allow", "refuse", "on loopback"

// word returns four bytes of an address as a program loads them.
func word(bytes ...byte) int32 { return int32(binary.NativeEndian.Uint32(bytes)) }

// mapped is the third word of an address of IPv4's in the form of IPv6.
var mapped = word(0, 0, 0xff, 0xff)

// verdict ends a program.
func verdict(label string) asm.Instructions {
	code := map[string]int32{allow: 1, refuse: 0}[label]
	return asm.Instructions{asm.Mov.Imm(asm.R0, code).WithSymbol(label), asm.Return()}
}

// labelled gives a piece's first instruction a label.
func labelled(label string, piece asm.Instructions) asm.Instructions {
	return append(asm.Instructions{piece[0].WithSymbol(label)}, piece[1:]...)
}

// pointAt has a register point at a place on the stack.
func pointAt(register asm.Register, place int32) asm.Instructions {
	return asm.Instructions{asm.Mov.Reg(register, asm.RFP), asm.Add.Imm(register, place)}
}

// release gives back a socket that was looked up.
func release(found asm.Register, label string) asm.Instructions {
	return asm.Instructions{asm.Mov.Reg(asm.R1, found).WithSymbol(label), asm.FnSkRelease.Call()}
}

// findTenant turns the uid in R0 into a pointer at its tenant, or jumps if it serves none.
func findTenant(submitters *ebpf.Map, none string) asm.Instructions {
	const key = -4
	return append(pointAt(asm.R2, key),
		asm.StoreMem(asm.RFP, key, asm.R0, asm.Word),
		asm.LoadMapPtr(asm.R1, submitters.FD()),
		asm.FnMapLookupElem.Call(),
		asm.JEq.Imm(asm.R0, 0, none))
}

// findMark is findTenant for only the mark.
func findMark(submitters *ebpf.Map, none string) asm.Instructions {
	return append(findTenant(submitters, none), asm.LoadMem(asm.R0, asm.R0, tenantsMark, asm.Word))
}

// findSocket loads the container's end of a packet, and allows one that has none.
func findSocket() asm.Instructions {
	return asm.Instructions{
		asm.LoadMem(asm.R1, subject, packetSocket, asm.DWord),
		asm.JEq.Imm(asm.R1, 0, allow),
		asm.FnSkFullsock.Call(),
		asm.JEq.Imm(asm.R0, 0, allow),
		asm.Mov.Reg(socket, asm.R0),
	}
}

func unlessStamped(otherwise string) asm.Instructions {
	return asm.Instructions{asm.Mov.Reg(asm.R2, stamp), asm.RSh.Imm(asm.R2, 31), asm.JEq.Imm(asm.R2, 0, otherwise)}
}

// unlessOnLoopback jumps unless the socket is bound to 127.0.0.0/8, to ::1 or to that interface. What follows it must have the label onLoopback.
func unlessOnLoopback(otherwise string) asm.Instructions {
	return asm.Instructions{
		asm.LoadMem(asm.R2, socket, socketInterface, asm.Word),
		asm.JEq.Imm(asm.R2, loopbackInterface, onLoopback),
		asm.LoadMem(asm.R2, socket, socketFamily, asm.Word),
		asm.JEq.Imm(asm.R2, unix.AF_INET, "version 4"),

		asm.LoadMem(asm.R2, socket, socketAddress6, asm.Word),
		asm.LoadMem(asm.R3, socket, socketAddress6+4, asm.Word),
		asm.Or.Reg(asm.R2, asm.R3),
		asm.JNE.Imm(asm.R2, 0, otherwise),
		asm.LoadMem(asm.R2, socket, socketAddress6+8, asm.Word),
		asm.JEq.Imm32(asm.R2, mapped, "version 4"),
		asm.JNE.Imm(asm.R2, 0, otherwise),
		asm.LoadMem(asm.R2, socket, socketAddress6+12, asm.Word),
		asm.JEq.Imm32(asm.R2, word(0, 0, 0, 1), onLoopback),
		asm.Ja.Label(otherwise),

		asm.LoadMem(asm.R2, socket, socketAddress4, asm.Word).WithSymbol("version 4"),
		asm.And.Imm32(asm.R2, word(0xff, 0, 0, 0)),
		asm.JNE.Imm32(asm.R2, word(127, 0, 0, 0), otherwise),
	}
}
