package domain

import (
	"strconv"
	"strings"
	"time"
)

// GPUResource is the resource type by which containers ask for GPUs.
const GPUResource = "yarn.io/gpu"

// GPUMinor is a GPU's minor device number. The kernel bars by that, so leases name it too.
type GPUMinor uint32

// GPU is one device.
type GPU struct {
	// Index is nvidia-smi's number for it, which need not be its minor number.
	Index int
	Minor GPUMinor
	// UUID and Model are empty for one that is only listed.
	UUID, Model string `json:",omitempty"`
}

// GPURules says which GPUs a node leases.
type GPURules struct {
	Devices []GPU
	// Wait is how long a container waits for those that others still hold.
	Wait time.Duration
}

// GPUHold says that a container's processes may use a GPU.
type GPUHold struct {
	Minor GPUMinor
	// Only the uid of its tenant is known.
	Placement
}

// GPUInventory is what a node does with its GPUs.
type GPUInventory struct {
	Devices []GPUInfo
	// Waiting is in the order in which its containers get theirs.
	Waiting []ContainerID
}

// GPUInfo describes a GPU that the node offers.
type GPUInfo struct {
	GPU
	// Holder is zero if it is free.
	Holder ContainerID `json:",omitzero"`
}

// IsLeased reports whether a container has it.
func (i GPUInfo) IsLeased() bool { return i.Holder != ContainerID{} }

// Leased counts the GPUs that are not free.
func (i *GPUInventory) Leased() (count int) {
	for _, device := range i.Devices {
		if device.IsLeased() {
			count++
		}
	}
	return count
}

// GPUs returns how many of them a capacity has.
func (c Capacity) GPUs() int {
	for _, amount := range c.Others.List() {
		if amount.Name == GPUResource {
			return int(max(amount.Value, 0))
		}
	}
	return 0
}

// WithGPUs returns the capacity with that many of them.
func (c Capacity) WithGPUs(count int) Capacity {
	others := []Amount{{Name: GPUResource, Value: int64(count)}}
	for _, amount := range c.Others.List() {
		if amount.Name != GPUResource {
			others = append(others, amount)
		}
	}
	c.Others = NewAmounts(others)
	return c
}

// ListMinors puts commas between them.
func ListMinors(minors []GPUMinor) string {
	words := make([]string, len(minors))
	for i, minor := range minors {
		words[i] = strconv.Itoa(int(minor))
	}
	return strings.Join(words, ",")
}
