package keys

import "math"

// Which GPUs the node leases.
var (
	ResourcePlugins = gpus.list("yarn.nodemanager.resource-plugins", "", "With `yarn.io/gpu` the node [leases its GPUs](../guides/gpus.md); it has no other plugin.")
	PluginsFailFast = gpus.flag("yarn.nodemanager.resource-plugins.fail-fast", "", "Whether a node that finds no GPU refuses to start.").orElse(true)
	AllowedGPUs     = gpus.list("yarn.nodemanager.resource-plugins.gpu.allowed-gpu-devices", "auto", "The GPUs to offer, each as `INDEX:MINOR`, or `auto` for all that `nvidia-smi` finds.")
	GPUTool         = gpus.text("yarn.nodemanager.resource-plugins.gpu.path-to-discovery-executables", "", "`nvidia-smi` or its directory, unless that is `/usr/bin`, `/bin` or `/usr/local/nvidia/bin`.")
	GPUToolTimeout  = gpus.millis("yarn.nodemanager.resource-plugins.gpu.discovery-timeout", "10s", positive, "How long `nvidia-smi` may take.")
	GPUToolErrors   = gpus.whole("yarn.nodemanager.resource-plugins.gpu.discovery-max-errors", "10", -1, math.MaxInt32, "After so many failures in a row, `nvidia-smi` is asked for gauges only every ten minutes; -1 is no limit.")
	GPUWait         = gpus.millis("bobbin.gpu.wait-ms", "120000", notNegative, "How long a container waits for GPUs that others still hold, before it is aborted.")
	GPUMajor        = gpus.whole("bobbin.gpu.major-device-number", "195", 1, 4095, "The major number of the GPUs' character devices.")
	GPUSpecDirs     = gpus.list("bobbin.gpu.cdi-dirs", "/etc/cdi,/var/run/cdi", "Where the CDI files are that supply the driver [inside images](../guides/gpus.md#inside-images); a later directory wins.")
)
