package viewfs

import (
	"errors"

	"bobbin/adapters/internal/fsconf"
)

// maxMounts bounds a chain of mount tables that lead to one another.
const maxMounts = 8

// Follow returns where a place really is, by the default file system and the mount tables.
// Each scheme on the way must pass admit, unless that is nil.
func Follow(at fsconf.Place, settings fsconf.Settings, admit func(scheme string) error) (_ fsconf.Place, err error) {
	for mounts := range maxMounts {
		if at, err = at.Qualify(settings); err == nil && admit != nil {
			err = admit(at.Scheme)
		}
		if err != nil {
			return at, err
		}
		if at.Scheme != "viewfs" {
			if mounts == 0 {
				err = checkNotOverloaded(at.Scheme, at.Authority, settings)
			}
			return at, err
		}
		target, err := resolveOnce(at.Authority, at.Path, settings)
		if err != nil {
			return at, err
		}
		at = fsconf.Place{Scheme: target.Scheme, Authority: fsconf.AuthorityOf(target), Path: target.Path}
	}
	return at, errors.New("the mount tables lead round in a loop")
}
