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
const packetPriority, packetArrival, packetInterface, packetSocket = 32, 36, 40, 168

// The registers that outlast a call.
const subject, socket, stamp = asm.R6, asm.R7, asm.R8

// filters returns the two programs that keep the promise. The first ends with afterStamp, and the second leaves a packet without a stamp to unstamped.
func filters(submitters *ebpf.Map, afterStamp, unstamped asm.Instructions) []*ebpf.ProgramSpec {
	return []*ebpf.ProgramSpec{
		{Type: ebpf.CGroupSKB, AttachType: ebpf.AttachCGroupInetEgress, Instructions: stampPacket(submitters, afterStamp)},
		{Type: ebpf.CGroupSKB, AttachType: ebpf.AttachCGroupInetIngress, Instructions: checkStamp(submitters, unstamped)},
	}
}

// stampPacket overwrites whatever the sender has set, so no stamp can be forged or left off.
func stampPacket(submitters *ebpf.Map, afterStamp asm.Instructions) asm.Instructions {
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
	}, afterStamp, verdict(allow))
}

// checkStamp judges by the socket that has the packet, so nothing can be bound between the check and the delivery.
func checkStamp(submitters *ebpf.Map, unstamped asm.Instructions) asm.Instructions {
	return slices.Concat(asm.Instructions{
		asm.Mov.Reg(subject, asm.R1),
	}, findSocket(), asm.Instructions{
		// Either end of a connection to a wildcard has an address of loopback too, so only listeners are judged.
		asm.LoadMem(asm.R2, socket, socketProtocol, asm.Word),
		asm.JNE.Imm(asm.R2, unix.IPPROTO_TCP, "judged"),
		asm.LoadMem(asm.R2, socket, socketState, asm.Word),
		asm.JNE.Imm(asm.R2, unix.BPF_TCP_LISTEN, allow),
	}, labelled("judged", unlessOnLoopback(allow)), asm.Instructions{
		asm.Mov.Reg(asm.R1, subject).WithSymbol(onLoopback),
		asm.FnGetSocketUid.Call(),
	}, findTenant(submitters, allow), asm.Instructions{
		asm.LoadMem(asm.R2, asm.R0, tenantsAccount, asm.Word),
		asm.StoreMem(asm.RFP, submittersAccount, asm.R2, asm.Word),
		asm.LoadMem(asm.R0, asm.R0, tenantsMark, asm.Word),
		asm.LoadMem(stamp, subject, packetPriority, asm.Word),
	}, unlessStamped("unstamped"), asm.Instructions{
		asm.Mov.Reg(asm.R2, stamp),
		asm.And.Imm(asm.R2, markBits),
		asm.JEq.Reg(asm.R2, asm.R0, allow),

		// Likewise a socket that is connected to a wildcard hears its answers.
		asm.LoadMem(asm.R2, socket, socketState, asm.Word),
		asm.JNE.Imm(asm.R2, unix.BPF_TCP_ESTABLISHED, refuse),
		asm.JSet.Imm(stamp, fromWildcard, allow),
	}, verdict(refuse), labelled("unstamped", unstamped), verdict(allow))
}
