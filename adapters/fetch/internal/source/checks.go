package source

import (
	"errors"
	"fmt"
	"io/fs"
)

// ErrNotPublic reports a PUBLIC resource that not everyone could have read for themselves.
var ErrNotPublic = errors.New("the resource is PUBLIC, but the source is not public")

const (
	otherRead    fs.FileMode = 0o004
	otherExecute fs.FileMode = 0o001
)

// CheckReadable fails unless everyone may read a file, or list and enter a directory.
func CheckReadable(info fs.FileInfo) error {
	need := otherRead
	if info.IsDir() {
		need |= otherExecute
	}
	if info.Mode()&need != need {
		return fmt.Errorf("%w: others cannot read it (mode %03o)", ErrNotPublic, info.Mode().Perm())
	}
	return nil
}

// CheckSearchable fails unless everyone may pass through the directory at path.
func CheckSearchable(path string, info fs.FileInfo) error {
	if info.Mode()&otherExecute == 0 {
		return fmt.Errorf("%w: others cannot enter %q (mode %03o)", ErrNotPublic, path, info.Mode().Perm())
	}
	return nil
}

// CheckKind fails unless info describes a regular file or a directory.
func CheckKind(info fs.FileInfo) error {
	var kind string
	switch mode := info.Mode(); {
	case mode.IsRegular(), mode.IsDir():
		return nil
	case mode&fs.ModeNamedPipe != 0:
		kind = "a FIFO"
	case mode&fs.ModeSocket != 0:
		kind = "a socket"
	case mode&fs.ModeDevice != 0:
		kind = "a device"
	default:
		kind = "a special file"
	}
	return fmt.Errorf("the source is %s, not a file or directory", kind)
}
