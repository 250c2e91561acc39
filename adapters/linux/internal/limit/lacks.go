package limit

import (
	"fmt"
	"slices"

	"bobbin/adapters/linux/internal/cgroup"
)

// Lack is a limit that the host cannot give. A fatal one makes [Open] fail.
type Lack struct {
	Text  string
	Fatal bool
}

// Lacks foresees what [Open] will find beneath root. Unless the settings have named that, its processes are only those of the moment.
func Lacks(rules Rules, root cgroup.Group, named bool) (lacks []Lack) {
	members, _ := root.Members()
	crowded := named && len(members) > 0 && len(root.Words("cgroup.type")) > 0
	for _, controller := range rules.controllers() {
		if own, _ := cgroup.FindLegacy(controller); own != "" && own.IsWritable() {
			continue
		}
		cause := "has processes of its own"
		if !slices.Contains(root.Words("cgroup.controllers"), controller) {
			cause = "has no " + controller + " controller"
		} else if !crowded {
			continue
		}
		lacks = append(lacks, Lack{Text: fmt.Sprintf("%s, since the cgroup %s %s", without[controller], root, cause), Fatal: controller == cpu && rules.capsCPU()})
	}
	return lacks
}
