package grant

import (
	"errors"

	"bobbin/domain"
	"bobbin/domain/internal/name"
)

// Log allows opening or removing one of a tenant's log files.
func (g *Grant) Log(tenant domain.Tenant, disk, file string) error {
	return errors.Join(name.CheckUser(tenant.User), among([]string{disk}, g.LogDirs), name.CheckFile(file))
}

// MapOutput allows opening what a tenant's map task left for the reducers.
func (g *Grant) MapOutput(tenant domain.Tenant, attempt string) error {
	return errors.Join(name.CheckUser(tenant.User), name.CheckFile(attempt))
}
