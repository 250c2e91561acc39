package dfs

import (
	"io/fs"
	"time"

	"bobbin/adapters/internal/pb"
)

// stickyBit is where HDFS has [fs.ModeSticky].
const stickyBit = 0o1000

// Status describes a file or directory.
type Status struct {
	fs.FileInfo
	Owner string
	// ID is the number of the inode.
	ID uint64
	// For a directory, Striped says what files made in it would be.
	Striped bool
	// encryption is nil for a file outside encryption zones.
	encryption *pb.FileEncryptionInfo
}

func statusOf(name string, status *pb.HdfsFileStatus) Status {
	has := func(flag pb.HdfsFileStatus_Flags) bool { return status.GetFlags()&uint32(flag) != 0 }
	return Status{
		FileInfo: Describe(name, decodeMode(status), int64(status.GetLength()), time.UnixMilli(int64(status.GetModificationTime()))),
		Owner:    status.GetOwner(), ID: status.GetFileId(),
		encryption: status.GetFileEncryptionInfo(),
		Striped:    status.GetEcPolicy() != nil || has(pb.HdfsFileStatus_HAS_EC),
	}
}

func decodeMode(status *pb.HdfsFileStatus) fs.FileMode {
	bits := fs.FileMode(status.GetPermission().GetPerm())
	mode := bits.Perm()
	if bits&stickyBit != 0 {
		mode |= fs.ModeSticky
	}
	switch status.GetFileType() {
	case pb.HdfsFileStatus_IS_FILE:
		return mode
	case pb.HdfsFileStatus_IS_DIR:
		return mode | fs.ModeDir
	default:
		return mode | fs.ModeSymlink
	}
}

// encodeMode takes the sticky bit as [fs.ModeSticky] or as 0o1000.
func encodeMode(mode fs.FileMode) *pb.FsPermission {
	if mode&fs.ModeSticky != 0 {
		mode |= stickyBit
	}
	return &pb.FsPermission{Perm: new(uint32(mode & (stickyBit | fs.ModePerm)))}
}

// Describe returns the status of a file that is not on this host.
func Describe(name string, mode fs.FileMode, size int64, modified time.Time) fs.FileInfo {
	return fileInfo{name, mode, size, modified}
}

type fileInfo struct {
	name     string
	mode     fs.FileMode
	size     int64
	modified time.Time
}

func (f fileInfo) Name() string       { return f.name }
func (f fileInfo) Size() int64        { return f.size }
func (f fileInfo) Mode() fs.FileMode  { return f.mode }
func (f fileInfo) ModTime() time.Time { return f.modified }
func (f fileInfo) IsDir() bool        { return f.mode.IsDir() }
func (f fileInfo) Sys() any           { return nil }
