//go:build manual

package manual

import (
	"path/filepath"
	"strings"
	"testing"

	"bobbin/scenarios/internal/lab"
)

// A walk is one page's test. It begins on a worker of its own, whose node has joined the cluster.
type walk struct {
	page  string
	steps func(*reader)
}

var plainWalks = []walk{
	{"start/install", installs}, {"start/running", runs},
	{"guides/doctor", examines}, {"guides/troubleshooting", troubleshoots}, {"guides/failures", explains}, {"guides/monitoring", monitors},
	{"guides/upgrading", upgrades}, {"guides/disks", replacesADisk}, {"guides/health", staysHealthy}, {"guides/limits", limits}, {"guides/caches", caches},
	{"guides/pool", leases}, {"guides/tags", tags}, {"guides/secrets", keepsPasswords},
	{"guides/logs", aggregates}, {"guides/stores", usesStores},
	{"guides/shuffle", shuffles}, {"guides/spark", shufflesForSpark}, {"guides/services", hostsServices}, {"guides/frameworks", servesFrameworks},
	{"guides/images", runsImages}, {"guides/gpus", leasesGPUs},
}

var secureWalks = []walk{{"guides/kerberos", logsIn}, {"guides/web", servesPages}, {"guides/registry", registers}}

// elsewhere has the other pages, with what follows each.
var elsewhere = map[string]string{
	"start/migration":   "TestTheMigrationLeadsToBobbinAndBack",
	"guides/https":      "scenarios/host/cli, which runs both of its masters",
	"guides/kubernetes": "the task pod, since the lab has no Kubernetes",
}

func TestEachPageWithABlockIsFollowed(t *testing.T) {
	followed := map[string]bool{}
	for _, w := range append(plainWalks, secureWalks...) {
		followed[w.page] = true
	}
	for _, folder := range []string{"start", "guides"} {
		files, _ := filepath.Glob(top + "/docs/" + folder + "/*.md")
		for _, file := range files {
			page := folder + "/" + strings.TrimSuffix(filepath.Base(file), ".md")
			if !followed[page] && elsewhere[page] == "" && len(blocksOf(read(t, file))) > 0 {
				t.Errorf("nothing follows %s", page)
			}
		}
	}
}

func takeWalks(t *testing.T, l *lab.Lab, walks []walk) {
	for _, w := range walks {
		t.Run(filepath.Base(w.page), func(t *testing.T) {
			r := newWorker(t, l).open(t, w.page)
			r.substitute("70000-70063", r.UIDRange())
			r.install()
			w.steps(r)
			r.shell("systemctl stop bobbin bobbin-containers")
		})
	}
}

func TestThePagesOnAPlainCluster(t *testing.T) {
	takeWalks(t, newCluster(t, lab.Options{Settings: map[string]string{
		"yarn.resource-types": "yarn.io/gpu", "yarn.scheduler.capacity.resource-calculator": "org.apache.hadoop.yarn.util.resource.DominantResourceCalculator",
	}}), plainWalks)
}

func TestThePagesOnAKerberizedCluster(t *testing.T) {
	takeWalks(t, newCluster(t, lab.Options{Kerberos: true, SPNEGO: true, TLS: true, Registry: true}, lab.ZooKeeper), secureWalks)
}
