package warden

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"bobbin/adapters/linux/internal/cgroup"
	"bobbin/adapters/linux/internal/gpubar"
	"bobbin/adapters/linux/internal/limit"
	"bobbin/adapters/linux/internal/sandbox"
	"bobbin/adapters/linux/internal/script"
	"bobbin/domain"
)

const gpuClaimDir = claimDir + "-gpus"

// GPUs says which of them containers may be given. They are barred from all others.
type GPUs struct {
	// Major is the major number of their devices.
	Major   uint32
	Devices []domain.GPU
	// SpecDirs have the CDI files that say what an image needs of the host's driver.
	SpecDirs []string
}

func (g *GPUs) find(minor domain.GPUMinor) (domain.GPU, bool) {
	at := slices.IndexFunc(g.Devices, func(device domain.GPU) bool { return device.Minor == minor })
	if at < 0 {
		return domain.GPU{}, false
	}
	return g.Devices[at], true
}

// Unclaimed returns the devices that no container on this host has.
func (g *GPUs) Unclaimed() []domain.GPU {
	claims := gpubar.Claims{Dir: gpuClaimDir, Major: g.Major}
	return slices.DeleteFunc(slices.Clone(g.Devices), func(device domain.GPU) bool { return claims.IsTaken(device.Minor) })
}

// gpuProvision is the bar, and the host-wide claims. Workers have neither.
type gpuProvision struct {
	*GPUs
	bar    *gpubar.Bar
	claims gpubar.Claims
}

func (w *Warden) openGPUs() error {
	config := w.config.GPUs
	if config == nil || !w.privileged {
		return nil
	}
	bar, err := gpubar.Open(config.Major)
	if err != nil {
		return err
	}
	w.gpus = &gpuProvision{GPUs: config, bar: bar, claims: gpubar.Claims{Dir: gpuClaimDir, Major: config.Major, Tree: w.cgroups}}
	w.provisions = append(w.provisions, w.gpus)
	return nil
}

func (*gpuProvision) admit(*birth) error { return nil }

func (p *gpuProvision) give(at limit.Place, launch domain.Launch, _ *sandbox.Command) error {
	if err := p.claim(at.Group, &launch); err != nil {
		return domain.Shortage.Mark(err)
	}
	return p.bar.Confine(at.Group, launch.GPUs)
}

// claim checks here and not at the gate, so that a repeat of a launch that was made succeeds under other settings.
func (p *gpuProvision) claim(group cgroup.Group, launch *domain.Launch) error {
	if len(launch.GPUs) == 0 && launch.Capacity.GPUs() > 0 {
		return errors.New("it has been leased none of the GPUs that it asks for")
	} else if len(launch.GPUs) == 0 {
		return nil
	}
	for _, minor := range launch.GPUs {
		if _, offered := p.find(minor); !offered {
			return fmt.Errorf("the GPU with the minor number %d is not one that this node offers", minor)
		}
	}
	return p.claims.Acquire(launch.Placement, group, launch.GPUs)
}

// The bar goes with the cgroup.

func (p *gpuProvision) takeBack(limit.Place) error           { return p.claims.Prune() }
func (p *gpuProvision) scrub(cgroup.Group, domain.UID) error { return p.claims.Prune() }
func (p *gpuProvision) close()                               { p.bar.Close() }

func (w *Warden) surveyGPUs(s *domain.Survey) (err error) {
	if w.gpus != nil {
		s.GPUs, err = w.gpus.claims.Own()
	}
	return err
}

// gpuVariables name a container's GPUs. CUDA is told only where no bar shows it the way, since it numbers the devices that it can open from 0.
func (l *launch) gpuVariables() (variables []script.Variable) {
	config := l.warden.config.GPUs
	if config == nil {
		return nil
	}
	var names []string
	for _, minor := range l.GPUs {
		device, _ := config.find(minor)
		names = append(names, cmp.Or(device.UUID, strconv.Itoa(device.Index)))
	}
	if len(names) > 0 {
		variables = append(variables, script.Variable{Name: "NVIDIA_VISIBLE_DEVICES", Value: strings.Join(names, ",")})
	}
	if !l.warden.privileged {
		variables = append(variables, script.Variable{Name: "CUDA_VISIBLE_DEVICES", Value: strings.Join(names, ",")})
	}
	return variables
}
