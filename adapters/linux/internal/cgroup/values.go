package cgroup

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// WorkerPrefix begins the names of the cgroups that lie beside containers', and are none.
const WorkerPrefix = "worker-"

// Parent returns the cgroup above this one.
func (g Group) Parent() Group { return Group(path.Dir(string(g))) }

// IsWritable reports whether cgroups can be made beneath it.
func (g Group) IsWritable() bool { return unix.Access(string(g), unix.W_OK) == nil }

// Words returns the content of one of its files, or none if that cannot be read.
func (g Group) Words(file string) []string {
	content, _ := g.read(file)
	return strings.Fields(string(content))
}

// Count sums the numbers that follow these keys in one of its files. The key "" stands for the file's start.
// What is missing, or is "max", counts as zero.
func (g Group) Count(file string, keys ...string) (sum int64) {
	content, _ := g.read(file)
	previous := ""
	for word := range strings.FieldsSeq(string(content)) {
		if slices.Contains(keys, previous) {
			number, _ := strconv.ParseInt(word, 10, 64)
			sum += number
		}
		previous = word
	}
	return sum
}
