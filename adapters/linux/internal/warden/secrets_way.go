package warden

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"bobbin/adapters/linux/internal/safefs"
)

// maxLinks is Linux's own limit.
const maxLinks = 40

// checkWayTo keeps root from being led to another of its files. Whoever can write a directory on the
// way, as the node's account often can, could put a link there; so the file must then be theirs to read anyway.
func checkWayTo(path string, opened fs.FileInfo) error {
	owner := ownerOf(opened)
	at, ahead := "/", strings.Split(path, "/")
	for links := 0; len(ahead) > 0; {
		next := filepath.Join(at, ahead[0])
		info, err := os.Lstat(next)
		if err != nil {
			return err
		}
		dir, err := os.Lstat(at)
		if err != nil {
			return err
		}
		if ahead = ahead[1:]; info.Mode()&fs.ModeSymlink == 0 {
			at = next
			continue
		}
		planter := max(ownerOf(dir), ownerOf(info))
		links++
		if links > maxLinks || planter != 0 && planter != owner {
			return fmt.Errorf("%s is a link that uid %d could point anywhere; name its target, or give the link and its directory to root", next, planter)
		}
		target, err := os.Readlink(next)
		if err != nil {
			return err
		}
		if ahead = append(strings.Split(target, "/"), ahead...); filepath.IsAbs(target) {
			at = "/"
		}
	}
	return checkIsAt(at, opened)
}

func ownerOf(info fs.FileInfo) uint32 { return info.Sys().(*syscall.Stat_t).Uid }

// checkIsAt follows no link, so none that came and went during the walk goes unnoticed.
func checkIsAt(resolved string, opened fs.FileInfo) error {
	file, err := safefs.PinReal(resolved)
	if err != nil {
		return err
	}
	defer file.Close()
	now, err := file.Stat()
	if err == nil && !os.SameFile(now, opened) {
		return fmt.Errorf("%s was replaced while it was opened", resolved)
	}
	return err
}
