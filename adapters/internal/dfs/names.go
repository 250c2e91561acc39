package dfs

import (
	"errors"
	"io/fs"
	"math"
	"time"

	"github.com/colinmarc/hdfs/v2"

	"bobbin/adapters/internal/pb"
)

// Status describes a file or directory.
type Status struct {
	fs.FileInfo
	Owner, Group string
	// ID is the number of the inode.
	ID uint64
	// For a directory, Encrypted and Striped say what files made in it would be.
	Encrypted, Striped bool
}

func statusOf(info fs.FileInfo) Status {
	const encrypted, erasureCoded = 2, 4 // among a status's flags
	status, _ := info.Sys().(*hdfs.FileStatus)
	return Status{
		FileInfo: info, Owner: status.GetOwner(), Group: status.GetGroup(), ID: status.GetFileId(),
		Encrypted: status.GetFileEncryptionInfo() != nil || status.GetFlags()&encrypted != 0,
		Striped:   status.GetEcPolicy() != nil || status.GetFlags()&erasureCoded != 0,
	}
}

// Stat describes what is at a path.
func (s *Session) Stat(name string) (status Status, err error) {
	err = s.do(func(library *hdfs.Client) error {
		info, err := library.Stat(name)
		if err == nil {
			status = statusOf(info)
		}
		return err
	})
	return status, err
}

// List describes what is in a directory.
func (s *Session) List(dir string) (entries []Status, err error) {
	// The library would ask a key server about an encrypted file before it found that it is no directory.
	if status, err := s.Stat(dir); err != nil {
		return nil, err
	} else if !status.IsDir() {
		return nil, errors.New("it is not a directory")
	}
	err = s.do(func(library *hdfs.Client) error {
		infos, err := library.ReadDir(dir)
		for _, info := range infos {
			entries = append(entries, statusOf(info))
		}
		return err
	})
	return entries, err
}

// wireMode has the sticky bit where HDFS does. A caller may give it as [fs.ModeSticky] or as 0o1000.
func wireMode(mode fs.FileMode) fs.FileMode {
	if mode&fs.ModeSticky != 0 {
		mode |= 0o1000
	}
	return mode & 0o1777
}

// MkdirAll makes a directory and its parents, unless they exist. No umask applies.
func (s *Session) MkdirAll(dir string, mode fs.FileMode) error {
	return s.do(func(library *hdfs.Client) error { return library.MkdirAll(dir, wireMode(mode)) })
}

// Chmod sets the permissions and the sticky bit.
func (s *Session) Chmod(name string, mode fs.FileMode) error {
	return s.do(func(library *hdfs.Client) error { return library.Chmod(name, wireMode(mode)) })
}

// Chown sets those of the owner and the group that are not empty.
func (s *Session) Chown(name, owner, group string) error {
	return s.do(func(library *hdfs.Client) error { return library.Chown(name, owner, group) })
}

// SetModified sets the modification time, to the millisecond.
func (s *Session) SetModified(name string, modified time.Time) error {
	const unchanged = math.MaxUint64 // Java's -1
	return s.call("setTimes", &pb.SetTimesRequest{Src: &name, Mtime: new(uint64(modified.UnixMilli())), Atime: new(uint64(unchanged))})
}

// SetReplication sets how many copies a file has.
func (s *Session) SetReplication(name string, copies uint16) error {
	return s.do(func(library *hdfs.Client) error { return library.SetReplication(name, copies) })
}

// Rename moves a file or directory in one step. It fails with [fs.ErrExist] if the new name is taken.
func (s *Session) Rename(from, to string) error { return s.rename(from, to, false) }

// Replace is Rename, but overwrites.
func (s *Session) Replace(from, to string) error { return s.rename(from, to, true) }

func (s *Session) rename(from, to string, overwrite bool) error {
	return s.call("rename2", &pb.Rename2Request{Src: &from, Dst: &to, OverwriteDest: &overwrite})
}

// Remove deletes a file or an empty directory.
func (s *Session) Remove(name string) error {
	return s.do(func(library *hdfs.Client) error { return library.Remove(name) })
}

// RemoveAll deletes a tree, if it exists.
func (s *Session) RemoveAll(name string) error {
	return s.do(func(library *hdfs.Client) error { return library.RemoveAll(name) })
}
