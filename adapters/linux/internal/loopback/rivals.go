package loopback

import (
	"slices"

	"github.com/cilium/ebpf"
	"github.com/cilium/ebpf/asm"
	"golang.org/x/sys/unix"
)

// These members of the kernel's lead to a socket's port, its namespace, and its place in the chain that has all sockets of that port.
// The port and the place have no names of their own there. One lies just before the family, and the other at a marker.
const commonFamily, commonNamespace, commonChain = "sock_common.skc_family", "sock_common.skc_net", "sock_common.skc_dontcopy_begin"

// Offsets in a link of the chain.
const linkNext, linkPrevious = 0, 8

const (
	// farthest is how many links are followed each way, since the verifier tries every step. A longer chain counts as a rival.
	farthest = 64
	// Only those whom root has allowed can bind a port below this.
	firstOpenPort = 1024
)

// More places on the stack.
const peersPort, peersNamespace, fetched = -104, -112, -120

// unlessRivalled follows findPeer, and refuses a datagram that another account's socket may have sent.
// Any UDP socket may name another local address as its source, but never another port.
func unlessRivalled(submitters *ebpf.Map, k kernel) asm.Instructions {
	const chainLink = peer // which has been released
	fetch := func(to, member int16, size int32) asm.Instructions {
		return append(asm.Instructions{asm.Mov.Reg(asm.R3, chainLink), asm.Add.Imm(asm.R3, int32(member-k.offset(commonChain)))}, readKernel(int32(to), size)...)
	}
	unlessSame := func(peers, member int16, size asm.Size, otherwise string) asm.Instructions {
		return append(fetch(fetched, member, int32(size.Sizeof())),
			asm.LoadMem(asm.R2, asm.RFP, fetched, size),
			asm.LoadMem(asm.R3, asm.RFP, peers, size),
			asm.JNE.Reg(asm.R2, asm.R3, otherwise))
	}
	start := asm.Instructions{asm.LoadMem(chainLink, asm.RFP, peerAddress, asm.DWord), asm.Add.Imm(chainLink, int32(k.offset(commonChain)))}
	port := k.offset(commonFamily) - 2

	// Going back ends at the chain's head, which is no socket, and has nothing before it that can be read.
	walk := func(way int16, name, done string) asm.Instructions {
		const steps = stamp // which is done with
		step := name + ": step"
		return slices.Concat(labelled(name, start), asm.Instructions{
			asm.Mov.Imm(steps, 0),
			asm.JGE.Imm(steps, farthest, refuse).WithSymbol(step),
			asm.Add.Imm(steps, 1),
		}, fetch(fetched, k.offset(commonChain)+way, 8), asm.Instructions{
			asm.LoadMem(chainLink, asm.RFP, fetched, asm.DWord),
			asm.JEq.Imm(chainLink, 0, done),
		}, unlessSame(peersPort, port, asm.Half, step), unlessSame(peersNamespace, k.offset(commonNamespace), asm.DWord, step),
			fetch(fetched, k.offset(socketOwner), 4), asm.Instructions{
				asm.LoadMem(asm.R0, asm.RFP, fetched, asm.Word),
				asm.JEq.Imm(asm.R0, 0, step),
				asm.LoadMem(asm.R2, asm.RFP, peerUID, asm.Word),
				asm.JEq.Reg(asm.R0, asm.R2, step),
			}, findTenant(submitters, refuse), asm.Instructions{
				asm.Ja.Label(step), // a job's datagram would have had a stamp
			})
	}
	return slices.Concat(asm.Instructions{
		asm.LoadMem(asm.R2, socket, socketProtocol, asm.Word),
		asm.JNE.Imm(asm.R2, unix.IPPROTO_UDP, allow),
	}, start, fetch(peersPort, port, 2), asm.Instructions{
		asm.LoadMem(asm.R2, asm.RFP, peersPort, asm.Half),
		asm.JLT.Imm(asm.R2, firstOpenPort, allow),
	}, fetch(peersNamespace, k.offset(commonNamespace), 8), walk(linkNext, "forwards", "backwards"), walk(linkPrevious, "backwards", allow))
}
