// Package descriptors divides the process's file descriptors among its servers.
package descriptors

import "syscall"

// Share is an eighth of them. The container port takes two shares, the web server two,
// for connections and their files, and the auxiliary services three between them.
func Share() int {
	limit := syscall.Rlimit{Cur: 1024}
	_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit)
	return int(min(limit.Cur/8, 1<<15))
}
