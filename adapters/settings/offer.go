package settings

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"bobbin/adapters/linux"
	"bobbin/adapters/settings/keys"
	"bobbin/adapters/siteconf"
	"bobbin/domain"
)

// What Hadoop offers when it is told nothing.
const (
	defaultMemoryMB = 8192
	defaultCores    = 8
	// detectedShare is the part of the memory that containers get when none is reserved.
	detectedShare = 0.8
)

func (r *reader) hardware() linux.Hardware {
	if r.detected == (linux.Hardware{}) {
		r.detected = linux.DetectHardware(keys.CgroupRoot.In(r))
	}
	return r.detected
}

// capacity takes each amount from the first that has it: the resource types, the plain keys, the hardware, Hadoop's default.
func (r *reader) capacity() domain.Capacity {
	if r.offered == nil {
		capacity := r.resourceTypes()
		capacity.MemoryMB, capacity.VCores = cmp.Or(capacity.MemoryMB, r.memoryMB()), cmp.Or(capacity.VCores, r.vcores())
		r.offered = &capacity
	}
	return *r.offered
}

func (r *reader) memoryMB() int64 {
	given, reserved := keys.MemoryMB.In(r), keys.ReservedMB.In(r)
	switch detects := keys.DetectHardware.In(r); {
	case given >= 0:
		return given
	case !detects:
		return defaultMemoryMB
	case reserved < 0:
		return int64(detectedShare * float64(r.hardware().MemoryMB))
	case reserved >= r.hardware().MemoryMB:
		r.Reject(keys.ReservedMB.Name, fmt.Sprintf("must be less than the %d MB that this node has", r.hardware().MemoryMB))
	}
	return r.hardware().MemoryMB - reserved
}

func (r *reader) vcores() int32 {
	given, logical := keys.VCores.In(r), keys.CountLogical.In(r)
	multiplier := keys.VCoresPerCore.In(r)
	switch detects := keys.DetectHardware.In(r); {
	case given >= 0:
		return int32(given)
	case !detects:
		return defaultCores
	}
	cores := r.hardware().Cores
	if logical {
		cores = r.hardware().Processors
	}
	return max(int32(math.Round(cores*float64(keys.CPUPercentage.In(r))/100*multiplier)), 1)
}

var (
	amountForm   = regexp.MustCompile(`^([0-9]+)\s*(|p|n|u|m|k|M|G|T|P|Ki|Mi|Gi|Ti|Pi)$`)
	typeNameForm = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^([\pL\pN][\pL\pN.-]*/)?\pL[\pL\pN_.-]*$`)
	})
	bytesIn = map[string]float64{"": 1 << 20, "k": 1e3, "M": 1e6, "G": 1e9, "T": 1e12, "P": 1e15, "Ki": 1 << 10, "Mi": 1 << 20, "Gi": 1 << 30, "Ti": 1 << 40, "Pi": 1 << 50}
)

// resourceTypes reads what the node has of each countable type. As in Hadoop, the two files of their own come after the site files.
func (r *reader) resourceTypes() (capacity domain.Capacity) {
	declarations, amounts := r.Resource("resource-types.xml"), r.Resource("node-resources.xml")
	declared, others := r.declaredTypes(declarations), map[string]domain.Amount{}
	for _, file := range []*siteconf.Config{r.Config, amounts} {
		for _, name := range slices.Sorted(maps.Keys(keys.ResourceAmount.Members(file))) {
			amount, ok := readAmount(file, name)
			switch {
			case !ok:
			case name == "memory-mb":
				capacity.MemoryMB = int64(min(float64(amount.Value)*bytesIn[amount.Unit]/(1<<20), math.MaxInt32))
			case name == "vcores":
				capacity.VCores = int32(min(amount.Value, math.MaxInt32))
			case slices.Contains(keys.ResourcePlugins.In(r.Aside()), name): // its plugin counts it, or else containers would all take the same device
			case !slices.Contains(declared, name):
				file.RejectWith(keys.ResourceAmount.For(name).Name, "is of a type that "+keys.ResourceTypes.Name+" in resource-types.xml does not list",
					"Add "+name+" to "+keys.ResourceTypes.Name+", here and on the ResourceManager, or remove this key.")
			default:
				units := keys.ResourceUnits.For(name)
				amount.Unit = cmp.Or(amount.Unit, units.In(declarations), units.In(r))
				others[name] = amount
			}
		}
	}
	r.faults = append(r.faults, declarations.Err(), amounts.Err())
	capacity.Others = domain.NewAmounts(slices.Collect(maps.Values(others)))
	return capacity
}

func (r *reader) declaredTypes(declarations *siteconf.Config) []string {
	return slices.Concat(keys.ResourceTypes.In(r), keys.ResourceTypes.In(declarations))
}

func readAmount(file *siteconf.Config, name string) (domain.Amount, bool) {
	key := keys.ResourceAmount.For(name)
	parts := amountForm.FindStringSubmatch(key.In(file))
	if parts != nil && typeNameForm().MatchString(name) {
		if value, err := strconv.ParseInt(parts[1], 10, 64); err == nil {
			return domain.Amount{Name: name, Value: value, Unit: parts[2]}, true
		}
	}
	file.Reject(key.Name, "must name a resource type, and be a whole number with a unit or without, such as 4 or 16Gi")
	return domain.Amount{}, false
}

func (r *reader) readQueue() {
	r.node.Core.Queue.Length = int(keys.QueueLength.In(r))
	if keys.QueuePolicy.In(r) == "BY_RESOURCES" {
		r.node.Core.Queue = domain.QueueRules{ByResources: true}
	}
}
