package bpf

import (
	"bytes"
	"encoding/binary"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"unsafe"

	"github.com/cilium/ebpf"
	"github.com/cilium/ebpf/asm"
	"golang.org/x/sys/unix"
)

// License is what a program must declare before the kernel lets it read the kernel's structures.
const License = "GPL"

// IsSecurityModule reports whether the kernel asks BPF programs at its security hooks. If not, it still takes them, and never runs them.
func IsSecurityModule() bool {
	maker, err := unix.Fsopen("securityfs", unix.FSOPEN_CLOEXEC) // which a pod has not mounted
	if err != nil {
		return false
	}
	defer unix.Close(maker)
	if unix.FsconfigCreate(maker) != nil {
		return false
	}
	top, err := unix.Fsmount(maker, unix.FSMOUNT_CLOEXEC, unix.MOUNT_ATTR_RDONLY)
	if err != nil {
		return false
	}
	defer unix.Close(top)
	fd, err := unix.Openat(top, "lsm", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return false
	}
	list := os.NewFile(uintptr(fd), "lsm")
	defer list.Close()
	modules, _ := io.ReadAll(list)
	return slices.Contains(strings.Split(strings.TrimSpace(string(modules)), ","), "bpf")
}

// LoadSecurityProgram loads a cgroup's program for the security hook whose function has an id. The library cannot name a hook for such a program.
func LoadSecurityProgram(name string, function uint32, instructions asm.Instructions) (*ebpf.Program, error) {
	var code bytes.Buffer
	if err := instructions.Marshal(&code, byteOrder()); err != nil {
		return nil, err
	}
	request := struct {
		kind, length  uint32
		code, license *byte
		_             [24]byte
		name          [unix.BPF_OBJ_NAME_LEN]byte
		_, place      uint32
		_             [36]byte
		function      uint32
	}{
		kind: unix.BPF_PROG_TYPE_LSM, length: uint32(code.Len() / asm.InstructionSize),
		code: &code.Bytes()[0], license: &[]byte(License + "\x00")[0], place: unix.BPF_LSM_CGROUP, function: function,
	}
	copy(request.name[:], name)
	fd, err := call(unix.BPF_PROG_LOAD, &request)
	if err != nil {
		return nil, err
	}
	return ebpf.NewProgramFromFD(fd)
}

// byteOrder returns the machine's by its own name, as the library needs it.
func byteOrder() binary.ByteOrder {
	if binary.NativeEndian.Uint16([]byte{1, 0}) == 1 {
		return binary.LittleEndian
	}
	return binary.BigEndian
}

// Attached lists the programs that a cgroup has itself. The library cannot ask that of the security hooks.
func Attached(cgroup *os.File, place ebpf.AttachType) ([]ebpf.ProgramID, error) {
	const most = 64 * 10 // for each hook, times the hooks that can be in use
	ids, flags := make([]ebpf.ProgramID, most), make([]uint32, most)
	request := struct {
		cgroup, place uint32
		_             [8]byte
		ids           *ebpf.ProgramID
		count, _      uint32
		flags         *uint32
		_             [24]byte // which newer kernels write to
	}{cgroup: uint32(cgroup.Fd()), place: uint32(place), ids: &ids[0], count: most}
	if place == ebpf.AttachLSMCgroup {
		request.flags = &flags[0]
	}
	if _, err := call(unix.BPF_PROG_QUERY, &request); err != nil {
		return nil, err
	}
	runtime.KeepAlive(cgroup)
	return ids[:request.count], nil
}

func call[Request any](command uintptr, request *Request) (int, error) {
	for {
		result, _, errno := unix.Syscall(unix.SYS_BPF, command, uintptr(unsafe.Pointer(request)), unsafe.Sizeof(*request)) //nolint:gosec // the call has no wrapper
		if errno == 0 {
			return int(result), nil
		} else if errno != unix.EAGAIN { // by which the verifier gives way to a signal
			return 0, os.NewSyscallError("bpf", errno)
		}
	}
}
