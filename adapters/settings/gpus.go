package settings

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"time"

	"bobbin/adapters/gpu"
	"bobbin/adapters/linux"
	"bobbin/adapters/settings/keys"
	"bobbin/domain"
)

const unbarred = "without root no container is barred from a GPU; each is only told its own, in CUDA_VISIBLE_DEVICES"

func (r *reader) hasGPUPlugin() bool {
	return slices.Contains(keys.ResourcePlugins.In(r), domain.GPUResource)
}

// readGPUs comes after the accounts, since nvidia-smi runs as the node's.
func (r *reader) readGPUs() {
	if slices.ContainsFunc(keys.ResourcePlugins.In(r), func(plugin string) bool { return plugin != domain.GPUResource }) {
		r.advise(r.Describe(keys.ResourcePlugins.Name)+" has no effect beyond "+domain.GPUResource+": the node offers no FPGAs or other devices, and keeps no container from them",
			"Keep the jobs that need them on Hadoop's NodeManagers, by a node label. If there are none, remove them from the list.")
	}
	if !r.hasGPUPlugin() {
		return
	}
	var account *syscall.Credential
	if node := r.node.Host.Node; r.root {
		account = &syscall.Credential{Uid: node.UID, Gid: node.GID}
	}
	devices, err := r.findGPUs(account)
	const remedy = "Mend the driver, or list the GPUs in yarn.nodemanager.resource-plugins.gpu.allowed-gpu-devices. "
	if failFast := keys.PluginsFailFast.In(r); err != nil && failFast {
		r.RejectWith(keys.ResourcePlugins.Name, "needs a GPU, and "+err.Error(), remedy+"For a worker that has none, set "+keys.PluginsFailFast.Name+" to false.")
	} else if err != nil {
		r.advise("the node offers no GPU, since "+err.Error(), remedy+"On a worker that has none, all is well.")
	}
	if !slices.Contains(r.declaredTypes(r.Resource("resource-types.xml")), domain.GPUResource) {
		r.advise("no job can ask for a GPU, since "+keys.ResourceTypes.Name+" does not list "+domain.GPUResource, "Add it in resource-types.xml, here and on the ResourceManager.")
	}
	r.leaseGPUs(devices, keys.GPUWait.In(r))
	r.node.Core.Capacity = r.node.Core.Capacity.WithGPUs(len(devices))
}

// readEmbeddedGPUs looks for them only if a container asks. A site that leases them has the others barred all the same.
func (r *reader) readEmbeddedGPUs(asked bool) {
	if !asked {
		if r.hasGPUPlugin() {
			r.leaseGPUs(nil, 0)
		}
		return
	}
	devices, err := r.findGPUs(nil)
	if err != nil {
		r.fail(fmt.Errorf("no GPU can be had: %w", err))
	}
	free := (&linux.GPUs{Major: uint32(keys.GPUMajor.In(r)), Devices: devices}).Unclaimed()
	if len(free) < len(devices) {
		r.notice(fmt.Sprintf("%d of the %d GPUs are in use by other nodes on this host", len(devices)-len(free), len(devices)))
	}
	wait := keys.GPUWait.In(r)
	if !keys.GPUWait.IsGiven(r) { // no scheduler would run the container elsewhere
		wait = 100 * 365 * 24 * time.Hour
	}
	r.leaseGPUs(free, wait)
}

func (r *reader) leaseGPUs(devices []domain.GPU, wait time.Duration) {
	r.node.Core.GPUs = &domain.GPURules{Devices: devices, Wait: wait}
	r.node.Host.GPUs = &linux.GPUs{Major: uint32(keys.GPUMajor.In(r)), Devices: devices, SpecDirs: keys.GPUSpecDirs.In(r)}
	if !r.root {
		r.advise(unbarred, "Start Bobbin as root.")
	}
}

// findGPUs fails if there is none. A list that cannot be read is a mistake in the settings.
func (r *reader) findGPUs(account *syscall.Credential) ([]domain.GPU, error) {
	report, err := r.askGPUTool(account)
	if items := keys.AllowedGPUs.In(r); len(items) != 1 || !strings.EqualFold(items[0], "auto") {
		return r.listedGPUs(items, report), nil
	}
	if err != nil {
		return nil, err
	}
	if len(report.Devices) == 0 {
		return nil, errors.New(r.node.GPUTool.Path + " finds none")
	}
	var devices []domain.GPU
	for _, reading := range report.Devices {
		devices = append(devices, reading.GPU)
	}
	return devices, nil
}

func (r *reader) askGPUTool(account *syscall.Credential) (gpu.Report, error) {
	tool := gpu.Tool{Timeout: keys.GPUToolTimeout.In(r), MaxErrors: int(keys.GPUToolErrors.In(r))}
	var err error
	if tool.Path, err = gpu.Find(keys.GPUTool.In(r)); err != nil {
		return gpu.Report{}, err
	}
	r.node.GPUTool = tool
	return tool.Ask(account)
}

// listedGPUs takes names from nvidia-smi, if that has answered.
func (r *reader) listedGPUs(items []string, report gpu.Report) []domain.GPU {
	devices, err := gpu.ParseList(items)
	if err != nil {
		r.Reject(keys.AllowedGPUs.Name, err.Error())
	} else if len(devices) == 0 {
		r.Reject(keys.AllowedGPUs.Name, "must be auto, or list a GPU")
	}
	for i := range devices {
		device := &devices[i]
		found, known := report.Of(device.Minor)
		device.UUID, device.Model = found.UUID, found.Model
		if len(report.Devices) > 0 && (!known || found.Index != device.Index) {
			r.advise(fmt.Sprintf("%s lists %d:%d, and nvidia-smi has no GPU with that index and minor number", keys.AllowedGPUs.Name, device.Index, device.Minor),
				`Correct it by "nvidia-smi -q", which gives each GPU's minor number in the order of the indexes.`)
		}
	}
	return devices
}
