package warden

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"syscall"
)

// maxSecret is far above any keytab or key store.
const maxSecret = 8 << 20

// ReadSecret returns what is now in one of the configuration's SecretFiles.
func (w *Warden) ReadSecret(_ context.Context, path string) ([]byte, error) {
	if !slices.Contains(w.config.SecretFiles, path) {
		return nil, fmt.Errorf("the configuration names no secret file %q", path)
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if err := w.checkSecret(file); err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(file, maxSecret))
}

func (w *Warden) checkSecret(file *os.File) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() || info.Size() > maxSecret {
		return fmt.Errorf("%s is not a regular file of at most %d MiB", file.Name(), maxSecret>>20)
	}
	if !w.privileged {
		return nil
	}
	return checkWayTo(file.Name(), info)
}
