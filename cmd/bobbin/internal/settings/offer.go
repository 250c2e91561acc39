package settings

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"bobbin/adapters/linux"
	"bobbin/adapters/siteconf"
	"bobbin/domain"
)

const (
	memoryKey      = nm + "resource.memory-mb"
	vcoresKey      = nm + "resource.cpu-vcores"
	reservedKey    = nm + "resource.system-reserved-memory-mb"
	resourcePrefix = nm + "resource-type."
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
		r.detected = linux.DetectHardware(r.String("bobbin.cgroup.root"))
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

func (r *reader) detects() bool { return r.Bool(nm + "resource.detect-hardware-capabilities") }

func (r *reader) memoryMB() int64 {
	given, reserved := r.between(memoryKey, -1, math.MaxInt32), r.between(reservedKey, -1, math.MaxInt32)
	switch detects := r.detects(); {
	case given >= 0:
		return given
	case !detects:
		return defaultMemoryMB
	case reserved < 0:
		return int64(detectedShare * float64(r.hardware().MemoryMB))
	case reserved >= r.hardware().MemoryMB:
		r.Reject(reservedKey, fmt.Sprintf("must be less than the %d MB that this node has", r.hardware().MemoryMB))
	}
	return r.hardware().MemoryMB - reserved
}

func (r *reader) vcores() int32 {
	given, logical := r.between(vcoresKey, -1, math.MaxInt32), r.Bool(nm+"resource.count-logical-processors-as-cores")
	multiplier := r.number(nm+"resource.pcores-vcores-multiplier", 0.001, 1000)
	switch detects := r.detects(); {
	case given >= 0:
		return int32(given)
	case !detects:
		return defaultCores
	}
	cores := r.hardware().Cores
	if logical {
		cores = r.hardware().Processors
	}
	return max(int32(math.Round(cores*float64(r.between(cpuPercentage, 1, 100))/100*multiplier)), 1)
}

var (
	amountForm   = regexp.MustCompile(`^([0-9]+)\s*(|p|n|u|m|k|M|G|T|P|Ki|Mi|Gi|Ti|Pi)$`)
	typeNameForm = regexp.MustCompile(`^([\pL\pN][\pL\pN.-]*/)?\pL[\pL\pN_.-]*$`)
	bytesIn      = map[string]float64{"": 1 << 20, "k": 1e3, "M": 1e6, "G": 1e9, "T": 1e12, "P": 1e15, "Ki": 1 << 10, "Mi": 1 << 20, "Gi": 1 << 30, "Ti": 1 << 40, "Pi": 1 << 50}
)

// resourceTypes reads what the node has of each countable type. As in Hadoop, the two files of their own come after the site files.
func (r *reader) resourceTypes() (capacity domain.Capacity) {
	declarations, amounts := r.Resource("resource-types.xml"), r.Resource("node-resources.xml")
	const typesKey = "yarn.resource-types"
	declared, others := slices.Concat(r.List(typesKey), declarations.List(typesKey)), map[string]domain.Amount{}
	for _, file := range []*siteconf.Config{r.Config, amounts} {
		for _, key := range slices.Sorted(maps.Keys(file.Prefixed(resourcePrefix))) {
			amount, ok := readAmount(file, key)
			switch name := amount.Name; {
			case !ok:
			case name == "memory-mb":
				capacity.MemoryMB = int64(min(float64(amount.Value)*bytesIn[amount.Unit]/(1<<20), math.MaxInt32))
			case name == "vcores":
				capacity.VCores = int32(min(amount.Value, math.MaxInt32))
			case slices.Contains(r.Aside().List(nm+"resource-plugins"), name): // containers would all take the same device
			case !slices.Contains(declared, name):
				file.RejectWith(key, "is of a type that "+typesKey+" in resource-types.xml does not list",
					"Add "+name+" to "+typesKey+", here and on the ResourceManager, or remove this key.")
			default:
				units := typesKey + "." + name + ".units"
				amount.Unit = cmp.Or(amount.Unit, declarations.String(units), r.String(units))
				others[name] = amount
			}
		}
	}
	r.faults = append(r.faults, declarations.Err(), amounts.Err())
	capacity.Others = domain.NewAmounts(slices.Collect(maps.Values(others)))
	return capacity
}

func readAmount(file *siteconf.Config, key string) (domain.Amount, bool) {
	name, parts := strings.TrimPrefix(key, resourcePrefix), amountForm.FindStringSubmatch(file.String(key))
	if parts != nil && typeNameForm.MatchString(name) {
		if value, err := strconv.ParseInt(parts[1], 10, 64); err == nil {
			return domain.Amount{Name: name, Value: value, Unit: parts[2]}, true
		}
	}
	file.Reject(key, "must name a resource type, and be a whole number with a unit or without, such as 4 or 16Gi")
	return domain.Amount{}, false
}

func (r *reader) readQueue() {
	const policy = nm + "opportunistic-containers-queue-policy"
	rules := &r.node.Core.Queue
	rules.Length = int(r.between(nm+"opportunistic-containers-max-queue-length", math.MinInt32, math.MaxInt32))
	switch r.String(policy) {
	case "BY_QUEUE_LEN":
	case "BY_RESOURCES":
		*rules = domain.QueueRules{ByResources: true}
	default:
		r.Reject(policy, "must be BY_QUEUE_LEN or BY_RESOURCES")
	}
}
