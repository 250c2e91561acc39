package grant

import (
	"cmp"
	"errors"
	"strings"

	"bobbin/domain"
	"bobbin/domain/internal/name"
)

// Log allows opening or removing one of a tenant's log files.
func (g *Grant) Log(tenant domain.Tenant, disk, file string) error {
	err := errors.Join(name.CheckUser(tenant.User), among([]string{disk}, g.LogDirs))
	for part := range strings.SplitSeq(file, "/") {
		err = cmp.Or(err, name.CheckFile(part))
	}
	return err
}

// MapOutput allows opening what a tenant's map task left for the reducers.
func (g *Grant) MapOutput(tenant domain.Tenant, attempt string) error {
	return errors.Join(name.CheckUser(tenant.User), name.CheckFile(attempt))
}
