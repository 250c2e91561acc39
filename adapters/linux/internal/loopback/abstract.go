package loopback

import (
	"errors"
	"fmt"
	"slices"

	"github.com/cilium/ebpf"
	"github.com/cilium/ebpf/asm"
	"golang.org/x/sys/unix"

	"bobbin/adapters/linux/internal/bpf"
)

// The kernel's functions and members that these programs need.
const (
	onCreate, onConnect, onSend = "bpf_lsm_socket_post_create", "bpf_lsm_unix_stream_connect", "bpf_lsm_unix_may_send"

	innerSocket, socketMark         = "socket.sk", "sock.sk_mark"
	unixName, unixPath, pathsTarget = "unix_sock.addr", "unix_sock.path", "path.dentry"
)

var abstractNeeds = []string{onCreate, onConnect, onSend, innerSocket, socketMark, unixName, unixPath, pathsTarget}

// loadAbstract returns programs that keep a job's abstract sockets from other submitters' jobs.
// The stamp is on the socket itself, so every node of the host can read it, and the host's own sockets have none.
func loadAbstract(submitters *ebpf.Map, k kernel) (hooks []hook, _ error) {
	if !bpf.IsSecurityModule() {
		return nil, errors.New("bpf is not among the kernel's security modules")
	}
	if err := k.lacks(abstractNeeds...); err != nil {
		return nil, err
	}
	for function, instructions := range map[string]asm.Instructions{
		onCreate:  stampSocket(submitters, k),
		onConnect: slices.Concat(loadEnds(), checkEnds(k)),
		onSend:    slices.Concat(loadEnds(), unwrap(subject, k), unwrap(socket, k), checkEnds(k)),
	} {
		program, err := bpf.LoadSecurityProgram(programName, k.found[function], instructions)
		if err != nil {
			closeHooks(hooks)
			return nil, fmt.Errorf("load a BPF program for %s: %w", function, err)
		}
		hooks = append(hooks, hook{ebpf.AttachLSMCgroup, program})
	}
	return hooks, nil
}

// stampSocket uses a Unix socket's mark, which no firewall sees and no job may set.
func stampSocket(submitters *ebpf.Map, k kernel) asm.Instructions {
	const family, value = 8, -8
	return slices.Concat(asm.Instructions{
		asm.LoadMem(asm.R2, asm.R1, family, asm.DWord),
		asm.JNE.Imm32(asm.R2, unix.AF_UNIX, allow),
		asm.LoadMem(socket, asm.R1, 0, asm.DWord),
	}, unwrap(socket, k), asm.Instructions{
		asm.FnGetCurrentUidGid.Call(),
	}, findMark(submitters, allow), asm.Instructions{
		asm.Or.Imm32(asm.R0, -stamped),
		asm.StoreMem(asm.RFP, value, asm.R0, asm.Word),
		asm.Mov.Reg(asm.R1, socket),
		asm.Mov.Imm(asm.R2, unix.SOL_SOCKET),
		asm.Mov.Imm(asm.R3, unix.SO_MARK),
	}, pointAt(asm.R4, value), asm.Instructions{
		asm.Mov.Imm(asm.R5, 4),
		asm.FnSetsockopt.Call(),
	}, verdict(allow))
}

// loadEnds takes a hook's first two arguments, the caller and the called.
func loadEnds() asm.Instructions {
	return asm.Instructions{asm.LoadMem(subject, asm.R1, 0, asm.DWord), asm.LoadMem(socket, asm.R1, 8, asm.DWord)}
}

// unwrap turns a struct socket into its struct sock.
func unwrap(end asm.Register, k kernel) asm.Instructions {
	return asm.Instructions{asm.LoadMem(end, end, k.offset(innerSocket), asm.DWord), asm.JEq.Imm(end, 0, allow)}
}

func checkEnds(k kernel) asm.Instructions {
	return slices.Concat(asm.Instructions{
		asm.LoadMem(stamp, socket, k.offset(socketMark), asm.Word),
		asm.LoadMem(asm.R2, subject, k.offset(socketMark), asm.Word),
		asm.JEq.Reg(asm.R2, stamp, allow),
	}, unlessStamped(allow), asm.Instructions{
		asm.Mov.Reg(asm.R1, socket),
		asm.FnSkcToUnixSock.Call(),
		asm.JEq.Imm(asm.R0, 0, allow),
		asm.LoadMem(asm.R2, asm.R0, k.offset(unixName), asm.DWord),
		asm.JEq.Imm(asm.R2, 0, allow), // one of a pair
		asm.LoadMem(asm.R2, asm.R0, k.offset(unixPath)+k.offset(pathsTarget), asm.DWord),
		asm.JNE.Imm(asm.R2, 0, allow), // a file, whose mode decides
	}, verdict(refuse), verdict(allow))
}
