package linux

import "bobbin/adapters/linux/internal/audit"

// AuditEntry says that a uid was claimed for a submitter, or verified clean after one.
type AuditEntry = audit.Entry

// ReadAudit returns a node's audit log, oldest first, whether or not the node is running. Only root may read it.
func ReadAudit(stateDir string) ([]AuditEntry, error) { return audit.Read(stateDir) }
