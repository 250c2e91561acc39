package linux

import "bobbin/adapters/linux/internal/warden"

// GPUs says which of them containers may be given. They are barred from all others.
type GPUs = warden.GPUs
