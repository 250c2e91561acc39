package linux

import (
	"bobbin/adapters/linux/internal/warden"
	"bobbin/domain"
)

// Examination is what [Examine] has found.
type Examination = warden.Examination

// Observation is the outcome of one look at the host.
type Observation = warden.Observation

// Examine looks for all that would make [Open] fail, or the node of little use. It changes nothing.
func Examine(config Config, disks domain.DiskRules) Examination { return warden.Examine(config, disks) }
