package loopback

import (
	"slices"

	"github.com/cilium/ebpf"
	"github.com/cilium/ebpf/asm"
	"golang.org/x/sys/unix"
)

// A stamp takes the place of a packet's priority, which means nothing on loopback. Its mark might, to the host's firewall.
const (
	stamped = 1 << 31
	// fromWildcard means that the sender's socket is bound to every address.
	fromWildcard = 1 << 30
	// markBits hold the submitter's mark, or zero for a uid that serves none.
	markBits = fromWildcard - 1
)

// Offsets in struct __sk_buff.
const packetPriority, packetInterface, packetSocket = 32, 40, 168

// The registers that outlast a call.
const subject, socket, stamp = asm.R6, asm.R7, asm.R8

// filters returns the two programs that keep the promise.
func filters(submitters *ebpf.Map) []*ebpf.ProgramSpec {
	return []*ebpf.ProgramSpec{
		{Type: ebpf.CGroupSKB, AttachType: ebpf.AttachCGroupInetEgress, Instructions: stampPacket(submitters)},
		{Type: ebpf.CGroupSKB, AttachType: ebpf.AttachCGroupInetIngress, Instructions: checkStamp(submitters)},
	}
}

// stampPacket overwrites whatever the sender has set, so no stamp can be forged or left off.
func stampPacket(submitters *ebpf.Map) asm.Instructions {
	return slices.Concat(asm.Instructions{
		asm.Mov.Reg(subject, asm.R1),
		asm.LoadMem(asm.R2, subject, packetInterface, asm.Word),
		asm.JNE.Imm(asm.R2, loopbackInterface, allow),
		asm.LoadImm(stamp, stamped, asm.DWord),
		asm.FnGetSocketUid.Call(),
	}, findMark(submitters, "marked"), asm.Instructions{
		asm.Or.Reg(stamp, asm.R0),

		asm.LoadMem(socket, subject, packetSocket, asm.DWord).WithSymbol("marked"),
		asm.JEq.Imm(socket, 0, "write"),
		asm.LoadMem(asm.R2, socket, socketAddress4, asm.Word), // which is not zero for any address of IPv6's but the wildcard
		asm.JNE.Imm(asm.R2, 0, "write"),
		asm.Or.Imm(stamp, fromWildcard),

		asm.StoreMem(subject, packetPriority, stamp, asm.Word).WithSymbol("write"),
	}, verdict(allow))
}

// checkStamp judges by the socket that has the packet, so nothing can be bound between the check and the delivery.
func checkStamp(submitters *ebpf.Map) asm.Instructions {
	return slices.Concat(asm.Instructions{
		asm.Mov.Reg(subject, asm.R1),
		asm.LoadMem(stamp, subject, packetPriority, asm.Word),
		asm.Mov.Reg(asm.R2, stamp),
		asm.RSh.Imm(asm.R2, 31),
		asm.JEq.Imm(asm.R2, 0, allow), // not stamped

		asm.LoadMem(asm.R1, subject, packetSocket, asm.DWord),
		asm.JEq.Imm(asm.R1, 0, allow),
		asm.FnSkFullsock.Call(),
		asm.JEq.Imm(asm.R0, 0, allow),
		asm.Mov.Reg(socket, asm.R0),
	}, unlessOnLoopback(allow), asm.Instructions{
		asm.Mov.Reg(asm.R1, subject).WithSymbol(onLoopback),
		asm.FnGetSocketUid.Call(),
	}, findMark(submitters, allow), asm.Instructions{
		asm.Mov.Reg(asm.R2, stamp),
		asm.And.Imm(asm.R2, markBits),
		asm.JEq.Reg(asm.R2, asm.R0, allow),

		// Either end of a connection to a wildcard has an address of loopback too, so only listeners are judged.
		asm.LoadMem(asm.R2, socket, socketProtocol, asm.Word),
		asm.LoadMem(asm.R3, socket, socketState, asm.Word),
		asm.JNE.Imm(asm.R2, unix.IPPROTO_TCP, "datagram"),
		asm.JEq.Imm(asm.R3, unix.BPF_TCP_LISTEN, refuse),
		asm.Ja.Label(allow),

		// Likewise a socket that is connected to a wildcard hears its answers.
		asm.JNE.Imm(asm.R3, unix.BPF_TCP_ESTABLISHED, refuse).WithSymbol("datagram"),
		asm.JSet.Imm(stamp, fromWildcard, allow),
	}, verdict(refuse), verdict(allow))
}
