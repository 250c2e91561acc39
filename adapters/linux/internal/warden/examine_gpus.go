package warden

import (
	"fmt"
	"os"

	"bobbin/adapters/linux/internal/cdi"
	"bobbin/adapters/linux/internal/gpubar"
	"bobbin/domain"
)

const nvidiaMajor = 195

func (e *examiner) gpus() {
	config := e.config.GPUs
	if config == nil || !e.privileged { // the settings have warned of that
		return
	}
	e.wellUnless(func() {
		if bar, err := gpubar.Open(config.Major); err != nil {
			e.fault(err.Error(), "Boot a kernel with CONFIG_CGROUP_BPF and let Bobbin call bpf(2), or take yarn.io/gpu from yarn.nodemanager.resource-plugins.")
		} else {
			bar.Close()
		}
		if config.Major == nvidiaMajor && len(config.Devices) > 0 {
			e.deviceNodes(config)
		}
		if e.config.Images.AllowsAny() {
			e.driverForImages(config)
		}
	}, "%d to lease, and the kernel can bar containers from the others", len(config.Devices))
}

// deviceNodes matter since CUDA makes a missing one through a setuid program, which a pool user cannot run.
func (e *examiner) deviceNodes(config *GPUs) {
	look := func(node string, remedy ...string) {
		if info, err := os.Stat(node); err != nil {
			e.flaw(node+" is missing, and containers cannot make it", "Install NVIDIA's driver, and have its devices made at each boot.", remedy...)
		} else if info.Mode().Perm()&0o006 != 0o006 {
			e.flaw(node+" is closed to accounts outside its group", "Open it to all. The kernel still keeps each container to its own GPUs.", "chmod", "666", node)
		}
	}
	look("/dev/nvidiactl", "nvidia-modprobe", "-c", "255")
	look("/dev/nvidia-uvm", "nvidia-modprobe", "-u", "-c", "0")
	for _, device := range config.Devices {
		look(fmt.Sprint("/dev/nvidia", device.Minor), "nvidia-modprobe", "-c", fmt.Sprint(device.Minor))
	}
}

func (e *examiner) driverForImages(config *GPUs) {
	var minors []domain.GPUMinor
	for _, device := range config.Devices {
		minors = append(minors, device.Minor)
	}
	if _, err := cdi.Resolve(config.SpecDirs, config.Major, minors); err != nil {
		e.flaw("a container in an image can have no GPU: "+err.Error(), "Install NVIDIA's Container Toolkit, and have it write the file.",
			"nvidia-ctk", "cdi", "generate", "--output=/etc/cdi/nvidia.yaml")
	}
}
