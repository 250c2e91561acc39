package source

import (
	"errors"
	"io/fs"
	"path"
	"strings"
)

// ErrEncrypted reports a file whose stored bytes are not its content.
var ErrEncrypted = errors.New("the file is encrypted, and WebHDFS would send it in the clear; name it by hdfs:, and store it without erasure coding")

// HDFSPath returns the absolute path that a request names on HDFS, by either of its protocols.
func (r Request) HDFSPath() (string, error) {
	if r.User == "" {
		return "", errors.New("the request names no user for HDFS")
	}
	name := path.Clean(r.Path)
	if !path.IsAbs(name) {
		name = path.Join("/user", r.User, name)
	}
	// Raw paths hide that a file is encrypted, and inode paths hide the directories above it.
	if strings.HasPrefix(name+"/", "/.reserved/") {
		return "", errors.New("paths under /.reserved are not supported, since they bypass encryption zones and directories' permissions")
	}
	return name, nil
}

// CheckAncestors fails unless every directory above an absolute path passes [CheckSearchable].
func CheckAncestors(name string, stat func(string) (fs.FileInfo, error)) error {
	for name != "/" {
		name = path.Dir(name)
		info, err := stat(name)
		if err != nil {
			return err
		}
		if err := CheckSearchable(name, info); err != nil {
			return err
		}
	}
	return nil
}
