package store

import (
	"os"

	"golang.org/x/sys/unix"
)

// maxReserve is room for thousands of containers. A small file system gives a sixteenth of itself.
const maxReserve = 16 << 20

// reserve is blocks beyond the end of the file, which no tenant that fills the disk can take.
type reserve struct {
	file       *os.File
	size, upTo int64
}

func newReserve(file *os.File) reserve {
	var stat unix.Statfs_t
	_ = unix.Fstatfs(int(file.Fd()), &stat) // then there is none
	return reserve{file: file, size: min(int64(stat.Blocks)*stat.Frsize/16, maxReserve)}
}

// keep tops the reserve up once half of it is used. A disk that is full, or cannot reserve, is no reason to fail a commit.
func (r *reserve) keep(used int64) {
	if used+r.size/2 > r.upTo && unix.Fallocate(int(r.file.Fd()), unix.FALLOC_FL_KEEP_SIZE, 0, used+r.size) == nil {
		r.upTo = used + r.size
	}
}
