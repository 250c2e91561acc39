package lab

import (
	"fmt"
	"math/rand/v2"
	"net"
	"strconv"
)

const (
	lowestPort         = 10000
	firstEphemeralPort = 32768 // by Linux's default
	portsPerBlock      = 48
)

// portBlock is a run of loopback ports that no other lab will use. They lie below the ephemeral
// range, so no outgoing connection takes one while its daemon is starting or stopped.
type portBlock struct {
	first, taken int
	// claim is an abstract socket named after the block. It has the same scope as the ports,
	// the network namespace, and the kernel frees it however the process ends.
	claim net.Listener
}

func claimPorts() (*portBlock, error) {
	// A random order keeps a new lab away from the stragglers of the last one.
	for _, index := range rand.Perm((firstEphemeralPort - lowestPort) / portsPerBlock) {
		block := &portBlock{first: lowestPort + index*portsPerBlock}
		var err error
		if block.claim, err = net.Listen("unix", "@bobbin-lab-ports-"+strconv.Itoa(block.first)); err != nil {
			continue
		}
		if block.unused() {
			return block, nil
		}
		if err := block.release(); err != nil {
			return nil, err
		}
	}
	return nil, fmt.Errorf("no %d free ports in a row between %d and the ephemeral range, which starts at %d",
		portsPerBlock, lowestPort, firstEphemeralPort)
}

func (b *portBlock) address(index int) string {
	return net.JoinHostPort("localhost", strconv.Itoa(b.first+index))
}

// take returns an address that the lab has not used yet.
func (b *portBlock) take() string {
	b.taken++
	return b.address(b.taken - 1)
}

func (b *portBlock) unused() bool {
	for index := range portsPerBlock {
		probe, err := net.Listen("tcp4", b.address(index))
		if err != nil || probe.Close() != nil {
			return false
		}
	}
	return true
}

func (b *portBlock) release() error { return b.claim.Close() }

// SparePort returns a port that nothing in the lab has been given yet. A lab has at least eight.
func (l *Lab) SparePort() string { return portOf(l.ports.take()) }
