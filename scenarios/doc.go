// Package scenarios holds the simulator's scenarios with their traces and, in its
// folders of Go, the tests and benchmarks against real Hadoop and the real binary.
package scenarios
