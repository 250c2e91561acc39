package lab

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// makeFolder creates dir, or a temporary folder if dir is empty, and returns its absolute path.
func makeFolder(dir string) (string, error) {
	if dir != "" {
		if err := makeReadableDir(dir); err != nil {
			return "", err
		}
		return filepath.Abs(dir)
	}
	parent := os.TempDir()
	if isRoot() {
		parent = "/var/lib" // a pool user's container has its own /tmp and /var/tmp
	}
	dir, err := os.MkdirTemp(parent, "bobbin-lab-")
	if err != nil {
		return "", err
	}
	return dir, os.Chmod(dir, 0o755)
}

// Containers run under other accounts, which must be able to read whatever a lab or its test writes.
func init() { syscall.Umask(0o022) }

func makeReadableDir(dir string) error { return os.MkdirAll(dir, 0o755) }

func writeReadableFile(path string, content []byte) error {
	if err := makeReadableDir(filepath.Dir(path)); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o644)
}

func replaceLink(target, link string) error {
	if err := makeReadableDir(filepath.Dir(link)); err != nil {
		return err
	}
	if err := os.Remove(link); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.Symlink(target, link)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isRoot() bool { return os.Geteuid() == 0 }
