// Package ports names, in the domain's words, everything that a node needs from
// the world and offers to it. Linux and Hadoop stand behind these interfaces in
// production, and the simulator in tests; package porttest holds both to one contract.
//
// Every call may block, may be made from several goroutines at once, and may be
// repeated after a crash, so doing it twice must equal doing it once. An interface
// here never gains a method: a new capability is a new port.
package ports
