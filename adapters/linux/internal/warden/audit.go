package warden

import (
	"errors"
	"io/fs"

	"bobbin/adapters/linux/internal/audit"
)

// auditedFile names the submitter whose claim the audit log has, but not yet its release.
// It outlasts the tenant's record, which goes at the start of a scrub that may fail.
const auditedFile = "audited"

func (w *Warden) auditClaim(t *tenancy, user string) error {
	if err := t.records.Replace(auditedFile, []byte(user), 0o600); err != nil {
		return err
	}
	return w.audit.Append(t.uid, user, audit.Claimed)
}

func (w *Warden) auditRelease(t *tenancy) error {
	user, err := t.records.Read(auditedFile, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		err = w.audit.Append(t.uid, string(user), audit.Released)
	}
	if err != nil {
		return err
	}
	return t.records.Remove(auditedFile)
}
