package loopback

import (
	"slices"

	"github.com/cilium/ebpf/asm"
	"golang.org/x/sys/unix"
)

// findPeer sets peerUID and peerPort from the socket at a packet's other end. It jumps if none outside the container is there.
func findPeer(k kernel, inbound bool, none string) asm.Instructions {
	const theirCgroup = stamp // which is done with
	return slices.Concat(readTuple(inbound, none), asm.Instructions{
		asm.Mov.Reg(asm.R1, subject).WithSymbol("tuple"),
	}, pointAt(asm.R2, tuple), asm.Instructions{
		asm.Mov.Imm(asm.R4, ownNamespace),
		asm.Mov.Imm(asm.R5, 0),
		asm.LoadMem(asm.R0, socket, socketProtocol, asm.Word),
		asm.JEq.Imm(asm.R0, unix.IPPROTO_TCP, "stream"),
		asm.FnSkLookupUdp.Call(),
		asm.Ja.Label("found"),
		asm.FnSkLookupTcp.Call().WithSymbol("stream"),
		asm.JEq.Imm(asm.R0, 0, none).WithSymbol("found"),
		asm.Mov.Reg(peer, asm.R0),

		// Neither of these has sent the packet. They only have the port that it names.
		asm.LoadMem(asm.R2, peer, socketState, asm.Word),
		asm.JEq.Imm(asm.R2, unix.BPF_TCP_LISTEN, "no peer"),
		asm.Mov.Reg(asm.R1, peer),
		asm.FnSkCgroupId.Call(),
		asm.Mov.Reg(theirCgroup, asm.R0),
		asm.Mov.Reg(asm.R1, socket),
		asm.FnSkCgroupId.Call(),
		asm.JEq.Reg(asm.R0, theirCgroup, "no peer"),

		// The verifier allows no sum with a socket's pointer, so that is read back as a number.
		asm.StoreMem(asm.RFP, peerPointer, peer, asm.DWord),
	}, pointAt(asm.R3, peerPointer), readKernel(peerAddress, 8), asm.Instructions{
		asm.LoadMem(asm.R3, asm.RFP, peerAddress, asm.DWord),
		asm.Add.Imm(asm.R3, int32(k.offset(socketOwner))),
	}, readKernel(peerUID, 4), asm.Instructions{
		asm.JEq.Imm(asm.R0, 0, "peer"),
	}, release(peer, "no peer"), asm.Instructions{asm.Ja.Label(none)}, release(peer, "peer"))
}

// readKernel copies from the address in R3 to the stack.
func readKernel(to, size int32) asm.Instructions {
	return append(pointAt(asm.R1, to), asm.Mov.Imm(asm.R2, size), asm.FnProbeReadKernel.Call())
}

// readTuple fills a struct bpf_sock_tuple that leads to the packet's other end, and leaves its size in R3.
// What follows it must have the label "tuple".
func readTuple(inbound bool, none string) asm.Instructions {
	const ports, nextHeader6, headerSize6 = peer, 6, 40
	ends := func(first, size int32) (program asm.Instructions) {
		for end := range int32(2) {
			place := end
			if inbound {
				place = 1 - end
			}
			program = slices.Concat(program,
				asm.Instructions{asm.Mov.Imm(asm.R2, first+end*size)}, readPacket(tuple+place*size, size),
				asm.Instructions{asm.Mov.Reg(asm.R2, ports), asm.Add.Imm(asm.R2, end*2)}, readPacket(tuple+2*size+place*2, 2))
		}
		return append(program,
			asm.LoadMem(asm.R2, asm.RFP, int16(tuple+2*size+2), asm.Half),
			asm.StoreMem(asm.RFP, peerPort, asm.R2, asm.Half),
			asm.Mov.Imm(asm.R3, 2*size+4))
	}
	return slices.Concat(asm.Instructions{asm.Mov.Imm(asm.R2, 0)}, readPacket(header, 8), asm.Instructions{
		asm.LoadMem(ports, asm.RFP, header, asm.Byte),
		asm.JGE.Imm(ports, 6<<4, "header 6"),
		asm.And.Imm(ports, 0xf), // the header's length in words
		asm.LSh.Imm(ports, 2),
	}, ends(12, 4), asm.Instructions{
		asm.Ja.Label("tuple"),

		asm.LoadMem(asm.R2, asm.RFP, header+nextHeader6, asm.Byte).WithSymbol("header 6"),
		asm.LoadMem(asm.R3, socket, socketProtocol, asm.Word),
		asm.JNE.Reg(asm.R2, asm.R3, none), // an extension would be taken for the ports
		asm.Mov.Imm(ports, headerSize6),
	}, ends(8, 16))
}

// readPacket copies from the offset in R2 to the stack.
func readPacket(to, size int32) asm.Instructions {
	return append(pointAt(asm.R3, to), asm.Mov.Reg(asm.R1, subject), asm.Mov.Imm(asm.R4, size), asm.FnSkbLoadBytes.Call())
}
