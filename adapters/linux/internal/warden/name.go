package warden

import (
	"cmp"
	"errors"
	"io/fs"
)

const nameRecord = "name"

// SettleName chooses the host that containers are told, and records it. Containers that have outlived the last
// run keep the node to that run's name, which is unrecorded if there is no record. It must come before any launch.
func (w *Warden) SettleName(unrecorded string) (string, error) {
	name := &w.config.Environment.Host
	last, err := w.records.Read(nameRecord, w.self().UID)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	if w.config.Recovers && w.privileged {
		running, err := w.cgroups.Populated()
		if err != nil {
			return "", err
		} else if running {
			*name = cmp.Or(string(last), unrecorded)
		}
	}
	if *name == string(last) {
		return *name, nil
	}
	return *name, w.records.Replace(nameRecord, []byte(*name), 0o600)
}
