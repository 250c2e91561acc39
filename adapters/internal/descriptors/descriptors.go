// Package descriptors divides the process's file descriptors among its servers.
package descriptors

import "syscall"

// Share is an eighth of them. The container port takes two shares, the web server and the
// shuffle two each, for connections and their files, and the shuffle one more for the files that it keeps open.
func Share() int {
	limit := syscall.Rlimit{Cur: 1024}
	_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit)
	return int(min(limit.Cur/8, 1<<15))
}
