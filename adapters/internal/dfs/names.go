package dfs

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path"
	"strings"
	"time"

	"bobbin/adapters/internal/pb"
)

// MaxListing bounds a listing, which is held in memory. It is HDFS's own default limit for a directory.
const MaxListing = 1 << 20

// Stat describes what is at a path.
func (s *Session) Stat(name string) (Status, error) {
	answer := &pb.GetFileInfoResponse{}
	if err := s.call("getFileInfo", &pb.GetFileInfoRequest{Src: &name}, answer); err != nil {
		return Status{}, err
	}
	if answer.Fs == nil {
		return Status{}, fs.ErrNotExist
	}
	return statusOf(path.Base(name), answer.Fs), nil
}

// List describes what is in a directory.
func (s *Session) List(dir string) (entries []Status, _ error) {
	for after := []byte{}; ; {
		answer := &pb.GetListingResponse{}
		if err := s.call("getListing", &pb.GetListingRequest{Src: &dir, StartAfter: after, NeedLocation: new(false)}, answer); err != nil {
			return nil, err
		}
		if answer.DirList == nil {
			return nil, fs.ErrNotExist
		}
		page := answer.DirList.GetPartialListing()
		if len(entries)+len(page) > MaxListing {
			return nil, fmt.Errorf("the limit for one directory is %d entries", MaxListing)
		}
		for _, entry := range page {
			name := string(entry.GetPath())
			if err := checkEntry(name); err != nil {
				return nil, err
			}
			entries, after = append(entries, statusOf(name, entry)), entry.GetPath()
		}
		if len(page) == 0 || answer.DirList.GetRemainingEntries() == 0 {
			return entries, nil
		}
	}
}

func checkEntry(name string) error {
	switch {
	case name == "": // a file lists itself so
		return errors.New("it is not a directory")
	case name == ".", name == "..", strings.Contains(name, "/"):
		return fmt.Errorf("its listing holds %.100q, which is no name of a file", name)
	default:
		return nil
	}
}

// MkdirAll makes a directory and its parents, unless they exist. No umask applies.
func (s *Session) MkdirAll(dir string, mode fs.FileMode) error {
	return s.call("mkdirs", &pb.MkdirsRequest{Src: &dir, Masked: encodeMode(mode), CreateParent: new(true)}, nil)
}

// Chmod sets the permissions and the sticky bit.
func (s *Session) Chmod(name string, mode fs.FileMode) error {
	return s.call("setPermission", &pb.SetPermissionRequest{Src: &name, Permission: encodeMode(mode)}, nil)
}

// SetGroup gives a file or directory to a group.
func (s *Session) SetGroup(name, group string) error {
	return s.call("setOwner", &pb.SetOwnerRequest{Src: &name, Groupname: &group}, nil)
}

// SetModified sets the modification time, to the millisecond.
func (s *Session) SetModified(name string, modified time.Time) error {
	const unchanged = math.MaxUint64 // Java's -1
	return s.call("setTimes", &pb.SetTimesRequest{Src: &name, Mtime: new(uint64(modified.UnixMilli())), Atime: new(uint64(unchanged))}, nil)
}

// SetReplication sets how many copies a file has.
func (s *Session) SetReplication(name string, copies uint16) error {
	answer := &pb.SetReplicationResponse{}
	err := s.call("setReplication", &pb.SetReplicationRequest{Src: &name, Replication: new(uint32(copies))}, answer)
	if err == nil && !answer.GetResult() {
		return errors.New("no replicated file is there")
	}
	return err
}

// Rename moves a file or directory in one step. It fails with [fs.ErrExist] if the new name is taken.
func (s *Session) Rename(from, to string) error { return s.rename(from, to, false) }

// Replace is Rename, but overwrites.
func (s *Session) Replace(from, to string) error { return s.rename(from, to, true) }

func (s *Session) rename(from, to string, overwrite bool) error {
	return s.call("rename2", &pb.Rename2Request{Src: &from, Dst: &to, OverwriteDest: &overwrite}, nil)
}

// Remove deletes a file or an empty directory.
func (s *Session) Remove(name string) error {
	answer := &pb.DeleteResponse{}
	err := s.call("delete", &pb.DeleteRequest{Src: &name, Recursive: new(false)}, answer)
	if err == nil && !answer.GetResult() {
		return fs.ErrNotExist
	}
	return err
}
