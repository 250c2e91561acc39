package loopback

import (
	"slices"

	"github.com/cilium/ebpf"
	"github.com/cilium/ebpf/asm"
	"golang.org/x/sys/unix"
)

// socketOwner is the member of the kernel's that has the uid.
const socketOwner = "sock.sk_uid"

var accountsNeeds = []string{socketOwner, commonFamily, commonNamespace, commonChain}

// Places on the stack. A socket's cookie, and a peer's uid and port, together are a key of the map of questions.
const (
	submittersAccount = -8
	tuple             = -48
	header            = -64
	peerPointer       = -72
	peerAddress       = -80
	cookie            = -96
	peerUID           = cookie + 8
	peerPort          = peerUID + 4
)

const peer = asm.R9

// loadAccountFilters returns filters that also keep out the host's accounts. Their packets
// have no stamp, since they are outside the cgroup, so the sender's socket is looked up.
func loadAccountFilters(submitters *ebpf.Map, k kernel) ([]hook, error) {
	if err := k.lacks(accountsNeeds...); err != nil {
		return nil, err
	}
	// It has which accounts, at which ports, each socket has written to.
	questions, err := ebpf.NewMap(&ebpf.MapSpec{Name: "bobbin_asked", Type: ebpf.LRUHash, KeySize: 14, ValueSize: 4, MaxEntries: 4096})
	if err != nil {
		return nil, err
	}
	defer questions.Close()
	return loadHooks(filters(submitters, noteQuestion(questions, k), checkAccount(submitters, questions, k)))
}

// noteQuestion lets a service of the host's answer a socket that is bound to loopback, and is not connected.
func noteQuestion(questions *ebpf.Map, k kernel) asm.Instructions {
	return slices.Concat(findSocket(), asm.Instructions{
		asm.LoadMem(asm.R2, socket, socketProtocol, asm.Word),
		asm.JNE.Imm(asm.R2, unix.IPPROTO_UDP, allow),
		asm.LoadMem(asm.R2, socket, socketState, asm.Word),
		asm.JEq.Imm(asm.R2, unix.BPF_TCP_ESTABLISHED, allow),
	}, unlessOnLoopback(allow), labelled(onLoopback, findPeer(k, false, allow)), asm.Instructions{
		asm.Mov.Reg(asm.R1, subject),
		asm.FnGetSocketUid.Call(),
		asm.LoadMem(asm.R2, asm.RFP, peerUID, asm.Word),
		asm.JEq.Reg(asm.R0, asm.R2, allow), // its submitter's jobs have stamps
	}, nameQuestion(questions), pointAt(asm.R3, peerUID), asm.Instructions{
		asm.Mov.Imm(asm.R4, unix.BPF_ANY),
		asm.FnMapUpdateElem.Call(),
	})
}

// checkAccount admits root, the submitter's own account, and answers.
func checkAccount(submitters, questions *ebpf.Map, k kernel) asm.Instructions {
	return slices.Concat(asm.Instructions{
		asm.LoadMem(asm.R2, socket, socketState, asm.Word),
		asm.JEq.Imm(asm.R2, unix.BPF_TCP_ESTABLISHED, allow), // it has chosen its peer
		asm.LoadMem(asm.R2, socket, socketProtocol, asm.Word),
		asm.JEq.Imm(asm.R2, unix.IPPROTO_TCP, "local"),
		asm.JNE.Imm(asm.R2, unix.IPPROTO_UDP, allow),
		asm.LoadMem(asm.R2, subject, packetArrival, asm.Word).WithSymbol("local"),
		asm.JNE.Imm(asm.R2, loopbackInterface, refuse),
	}, findPeer(k, true, refuse), asm.Instructions{
		asm.LoadMem(asm.R2, asm.RFP, peerUID, asm.Word),
		asm.JEq.Imm(asm.R2, 0, "trusted"),
		asm.LoadMem(asm.R3, asm.RFP, submittersAccount, asm.Word),
		asm.JEq.Reg(asm.R2, asm.R3, "trusted"),
	}, nameQuestion(questions), asm.Instructions{
		asm.FnMapLookupElem.Call(),
		asm.JEq.Imm(asm.R0, 0, refuse),
	}, labelled("trusted", unlessRivalled(submitters, k)))
}

// nameQuestion puts the map and the key in the first two arguments.
func nameQuestion(questions *ebpf.Map) asm.Instructions {
	return slices.Concat(asm.Instructions{
		asm.Mov.Reg(asm.R1, subject),
		asm.FnGetSocketCookie.Call(),
		asm.StoreMem(asm.RFP, cookie, asm.R0, asm.DWord),
		asm.LoadMapPtr(asm.R1, questions.FD()),
	}, pointAt(asm.R2, cookie))
}
