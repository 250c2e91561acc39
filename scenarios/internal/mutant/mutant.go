// Package mutant builds a program from changed sources, through the compiler's overlay, so that no file changes.
package mutant

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// Build leaves the program in dir. The sources replace the files of their names, or are added.
func Build(dir, program string, sources map[string][]byte) (err error) {
	replace, overlay := map[string]string{}, filepath.Join(dir, "overlay.json")
	for file, source := range sources {
		replace[file] = filepath.Join(dir, filepath.Base(file))
		err = errors.Join(err, os.WriteFile(replace[file], source, 0o600))
	}
	mapping, _ := json.Marshal(map[string]any{"Replace": replace}) // strings cannot fail
	if err := errors.Join(err, os.WriteFile(overlay, mapping, 0o600)); err != nil {
		return err
	}
	if output, err := exec.Command("go", "build", "-overlay", overlay, "-o", dir, program).CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, output)
	}
	return nil
}
