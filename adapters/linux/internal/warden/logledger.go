package warden

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"bobbin/adapters/linux/internal/safefs"
	"bobbin/domain"
)

// A disk that has been replaced, wiped or left unmounted looks like one on which an application has no logs. So the records
// have a ledger for each application, with a link whose target names each disk on which it has been given a directory.
const (
	ledgers = "logs"
	// remadeSuffix ends a second link, for a directory that a later launch found missing.
	remadeSuffix = ".remade"
)

func ledgerPath(app domain.AppID) string { return path.Join(ledgers, app.String()) }

func (w *Warden) noteLogDir(app domain.AppID, disk string, isNew bool) error {
	name := path.Join(ledgerPath(app), diskKey(disk))
	err := w.records.Symlink(disk, name, privateMode)
	if errors.Is(err, fs.ErrExist) && isNew {
		err = w.records.Symlink(disk, name+remadeSuffix, privateMode)
	}
	return unless(isTaken, err)
}

// checkLedger fails if a directory that an application was given is not among those that an upload has come upon.
func (w *Warden) checkLedger(app domain.AppID, met []string) error {
	return in(w.records, ledgerPath(app), func(ledger safefs.Dir) error {
		names, err := ledger.Names()
		var lost error
		for _, name := range names {
			switch disk, failure := ledger.Readlink(name); {
			case failure != nil:
				err = errors.Join(err, failure)
			case !slices.Contains(met, disk):
				err = errors.Join(err, fmt.Errorf("the application's directory in %s is missing", disk))
			case strings.HasSuffix(name, remadeSuffix):
				lost = domain.Hopeless.Mark(fmt.Errorf("the application's directory in %s went missing while it ran, with what it then held", disk))
			}
		}
		return cmp.Or(err, lost)
	})
}

func (w *Warden) dropLedger(ctx context.Context, app domain.AppID) error {
	return in(w.records, ledgers, func(all safefs.Dir) error { return all.RemoveAll(ctx, app.String()) })
}
