package bpf

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

const typesFile = "/sys/kernel/btf/vmlinux"

// Find returns the offset in bytes of each "STRUCT.MEMBER" of the running kernel's, and the id of each "FUNCTION".
// It leaves out those that the kernel lacks.
//
// The library would index all of some 150,000 types on the heap, at each start. This passes over them once, and keeps nothing.
func Find(names ...string) (map[string]uint32, error) {
	content, err := mapFile(typesFile)
	if err != nil {
		return nil, fmt.Errorf("the kernel does not describe its types: %w", err)
	}
	defer func() { _ = unix.Munmap(content) }()
	return search(content, names)
}

func mapFile(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if content, err := unix.Mmap(int(file.Fd()), 0, int(info.Size()), unix.PROT_READ, unix.MAP_PRIVATE); err == nil { // since Linux 6.16
		return content, nil
	}
	content, err := unix.Mmap(-1, 0, int(info.Size()), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
	if err != nil {
		return nil, err
	}
	if _, err := io.ReadFull(file, content); err != nil {
		return nil, errors.Join(err, unix.Munmap(content))
	}
	return content, nil
}

// A type is a head of three words, and then a tail.
const (
	headSize, memberSize = 12, 12

	kindStruct, kindFunction, lastKind = 4, 12, 19
)

// tails has for each kind the bytes that always follow the head, and those that follow for each item.
var tails = [lastKind + 1]struct{ fixed, each int }{
	1: {4, 0}, 3: {12, 0}, kindStruct: {0, memberSize}, 5: {0, memberSize}, 6: {0, 8}, 13: {0, 8}, 14: {4, 0}, 15: {0, 12}, 17: {4, 0}, 19: {0, 12},
}

var errFormat = errors.New(typesFile + " has an unknown format")

func search(content []byte, names []string) (map[string]uint32, error) {
	types, texts, err := sections(content)
	if err != nil {
		return nil, err
	}
	wanted, found := map[string]bool{}, map[string]uint32{}
	for _, name := range names {
		outer, _, _ := strings.Cut(name, ".")
		wanted[outer], wanted[name] = true, true
	}
	for id := uint32(1); len(types) >= headSize && len(found) < len(names); id++ {
		kind, items := wordAt(types, 4)>>24&0x7f, int(wordAt(types, 4)&0xffffff)
		if kind > lastKind {
			return nil, errFormat
		}
		size := headSize + tails[kind].fixed + items*tails[kind].each
		if size > len(types) {
			return nil, errFormat
		}
		switch {
		case kind == kindFunction && wanted[string(nameOf(types, texts))]:
			found[string(nameOf(types, texts))] = id
		case kind == kindStruct && wanted[string(nameOf(types, texts))]:
			for member := types[headSize:size]; len(member) > 0; member = member[memberSize:] {
				if name := string(nameOf(types, texts)) + "." + string(nameOf(member, texts)); wanted[name] {
					found[name] = wordAt(member, 8) & 0xffffff / 8 // the rest is a bit field's width
				}
			}
		}
		types = types[size:]
	}
	return found, nil
}

func sections(content []byte) (types, texts []byte, _ error) {
	const magic, headerSize = 0xeb9f, 24
	if len(content) < headerSize || binary.NativeEndian.Uint16(content) != magic {
		return nil, nil, errFormat
	}
	var parts [2][]byte
	for i := range parts {
		start := int(wordAt(content, 4)) + int(wordAt(content, 8+8*i))
		end := start + int(wordAt(content, 12+8*i))
		if end > len(content) {
			return nil, nil, errFormat
		}
		parts[i] = content[start:end]
	}
	return parts[0], parts[1], nil
}

func wordAt(content []byte, offset int) uint32 { return binary.NativeEndian.Uint32(content[offset:]) }

// nameOf returns that of a type or of a member.
func nameOf(record, texts []byte) []byte {
	name, _, _ := bytes.Cut(texts[min(int(wordAt(record, 0)), len(texts)):], []byte{0})
	return name
}
