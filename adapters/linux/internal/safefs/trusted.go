package safefs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
)

// Establish opens a configured directory by its real path, making what is missing of it readable by all.
// It refuses one that a stranger could have planted, as anyone can under /tmp. The last directory, if new, is the owner's.
func Establish(dir string, owner Owner) (Dir, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return Dir{}, err
	}
	self := Owner{UID: uint32(os.Geteuid()), GID: uint32(os.Getegid())}
	trusted := []uint32{0, self.UID, owner.UID}
	if err := establish(dir, owner, self, trusted); err != nil {
		return Dir{}, err
	}
	resolved, err := filepath.EvalSymlinks(dir)
	if err == nil && resolved != dir {
		err = establish(resolved, owner, self, trusted)
	}
	if err != nil {
		return Dir{}, err
	}
	return OpenReal(resolved)
}

func establish(dir string, owner, self Owner, trusted []uint32) error {
	parent := filepath.Dir(dir)
	if parent == dir {
		return nil
	}
	if err := establish(parent, self, self, trusted); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o755); err == nil {
		return giveNew(dir, owner)
	}
	entry, err := os.Lstat(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return os.Mkdir(dir, 0o755) // for the reason why not
	} else if err != nil {
		return err
	}
	return checkTrust(dir, entry, self, trusted)
}

// PlantedError means that a stranger could have put a directory or a link where it is.
type PlantedError struct {
	Path    string
	problem string
}

func (e *PlantedError) Error() string { return e.Path + " " + e.problem }

// Vet makes the checks of [Establish] on as much of a directory's path as exists.
func Vet(dir string, owner Owner) error {
	self := Owner{UID: uint32(os.Geteuid())}
	resolved, _ := filepath.EvalSymlinks(dir)
	for _, path := range []string{dir, resolved} {
		for ; path != "" && filepath.Dir(path) != path; path = filepath.Dir(path) {
			if entry, err := os.Lstat(path); err == nil {
				if err := checkTrust(path, entry, self, []uint32{0, self.UID, owner.UID}); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func checkTrust(dir string, entry fs.FileInfo, self Owner, trusted []uint32) error {
	uid := entry.Sys().(*syscall.Stat_t).Uid
	if entry.Mode()&fs.ModeSymlink != 0 && uid != 0 && uid != self.UID {
		return &PlantedError{dir, fmt.Sprintf("is a link that uid %d could point anywhere; name its target, or give the link to root", uid)}
	}
	above, err := os.Stat(filepath.Dir(dir))
	if err == nil && above.Mode()&0o002 != 0 && !slices.Contains(trusted, uid) {
		return &PlantedError{dir, fmt.Sprintf("belongs to uid %d and lies in a directory that anyone can write; remove it, or use another", uid)}
	}
	return err
}

// giveNew follows no link, which the parent's owner could have put in the new directory's place.
func giveNew(dir string, owner Owner) error {
	file, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	return Dir{file}.Give(owner, 0o755)
}
