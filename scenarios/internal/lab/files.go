package lab

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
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

// makeReadableDir is MkdirAll regardless of the umask, since containers run under other accounts.
// It leaves the modes of existing folders alone.
func makeReadableDir(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := makeReadableDir(filepath.Dir(dir)); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	return os.Chmod(dir, 0o755)
}

func writeReadableFile(path string, content []byte) error {
	if err := makeReadableDir(filepath.Dir(path)); err != nil {
		return err
	}
	if err := os.WriteFile(path, content, 0o644); err != nil {
		return err
	}
	return os.Chmod(path, 0o644)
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
