package loopback

import (
	"fmt"
	"slices"

	"bobbin/adapters/linux/internal/bpf"
)

// kernel has where this one keeps what is no part of its stable interface.
type kernel struct {
	found map[string]uint32
	err   error
}

func studyKernel() (k kernel) {
	k.found, k.err = bpf.Find(slices.Concat(accountsNeeds, abstractNeeds)...)
	return k
}

func (k kernel) lacks(names ...string) error {
	for _, name := range names {
		if _, has := k.found[name]; !has && k.err == nil {
			return fmt.Errorf("the kernel has no %s", name)
		}
	}
	return k.err
}

func (k kernel) offset(member string) int16 { return int16(k.found[member]) }
