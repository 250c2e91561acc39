package bpf

import (
	"encoding/binary"
	"errors"
	"maps"
	"os"
	"slices"
	"testing"

	"github.com/cilium/ebpf/btf"
)

func TestFindAgreesWithTheLibrary(t *testing.T) {
	kernel, err := btf.LoadKernelSpec()
	if err != nil {
		t.Skip(err)
	}
	var socket *btf.Struct
	var function *btf.Func
	if err := errors.Join(kernel.TypeByName("sock", &socket), kernel.TypeByName("tcp_sendmsg", &function)); err != nil {
		t.Fatal(err)
	}
	id, _ := kernel.TypeID(function)
	want := map[string]uint32{"tcp_sendmsg": uint32(id)}
	for _, member := range socket.Members {
		if member.Name != "" {
			want["sock."+member.Name] = member.Offset.Bytes()
		}
	}
	got, err := Find(append(slices.Collect(maps.Keys(want)), "sock.no_such_member", "no_such_function")...)
	if err != nil || !maps.Equal(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestTypesThatAreCutShortOrOfANewKindAreRefused(t *testing.T) {
	whole, err := os.ReadFile(typesFile)
	if err != nil {
		t.Skip(err)
	}
	novel := slices.Clone(whole)
	types, _, _ := sections(novel)
	copy(types[4:], []byte{lastKind + 1, 0, 0, lastKind + 1}) // in either order of bytes
	for name, content := range map[string][]byte{"nothing": nil, "no header": whole[100:], "a half": whole[:len(whole)/2], "a new kind": novel} {
		if _, err := search(content, []string{"sock.sk_uid"}); !errors.Is(err, errFormat) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func FuzzSearch(f *testing.F) {
	// A header, a struct "s" with a member "m" at the byte 4, and their names.
	seed, _ := binary.Append(nil, binary.NativeEndian, [2]uint16{0xeb9f, 1})
	seed, _ = binary.Append(seed, binary.NativeEndian, []uint32{24, 0, 24, 24, 5, 1, kindStruct<<24 | 1, 8, 3, 0, 32})
	seed = append(seed, "\x00s\x00m\x00"...)
	if found, err := search(seed, []string{"s.m"}); err != nil || found["s.m"] != 4 {
		f.Fatalf("the seed gives %v, %v", found, err)
	}
	f.Add(seed)
	f.Fuzz(func(t *testing.T, content []byte) {
		if _, err := search(content, []string{"s.m", "f"}); err != nil && !errors.Is(err, errFormat) {
			t.Errorf("got %v", err)
		}
	})
}
