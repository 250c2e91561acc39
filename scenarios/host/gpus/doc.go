// Package gpus tests the leases of stand-in GPUs, and the kernel's bar, through "bobbin run".
package gpus
