package settings

import (
	"strings"
	"testing"
	"time"

	"bobbin/adapters/sharedcache"
	"bobbin/domain"
	"bobbin/ports"
)

const cacheOn = sharedCache + "enabled=true"

func grants(node Node) [2]bool { return [2]bool{node.Host.PublicUploads, node.Host.TenantUploads} }

func TestTheSharedCacheHasHadoopsDefaults(t *testing.T) {
	node, _ := served(t, cacheOn)
	same(t, "the rules", node.Core.SharedCache, domain.SharedCache{Enabled: true, NonPublic: true, Wait: time.Minute})
	same(t, "the uploader's options", node.Uploads, sharedcache.Options{
		FileSystems: map[string]string{"fs.defaultFS": "file:///", "dfs.namenode.kerberos.principal.pattern": "*"},
		User:        "yarn", Root: "/sharedcache", Levels: 3, Replication: 10, Manager: "0.0.0.0:8046", Stall: 2 * time.Minute,
	})
	same(t, "the uploads at once", node.Workers[ports.LaneUpload], 20)
	same(t, "the warden's grants", grants(node), [2]bool{true, true})
}

func TestTheWardenGrantsOnlyTheUploadsThatAreOn(t *testing.T) {
	node, _ := served(t)
	same(t, "by default", grants(node), [2]bool{})
	node, _ = served(t, cacheOn, "bobbin.sharedcache.upload-non-public=false")
	same(t, "with the off switch", grants(node), [2]bool{true, false})
	same(t, "the core's switch", node.Core.SharedCache.NonPublic, false)
}

func TestACacheThatCannotBeWrittenIsNamedAndLeftAlone(t *testing.T) {
	for setting, phrase := range map[string]string{
		"fs.defaultFS=ftp://host":                      `the scheme "ftp"`,
		sharedCache + "checksum.algo.impl=example.MD5": "example.MD5",
	} {
		node, _ := served(t, cacheOn, setting)
		wantNotice(t, node, phrase)
		same(t, "the rules", node.Core.SharedCache, domain.SharedCache{})
	}
}

func TestDiskRules(t *testing.T) {
	const percent = diskChecker + "max-disk-utilization-per-disk-percentage"
	for setting, want := range map[string]domain.DiskRules{
		percent + "=98.5": {CheckEvery: 2 * time.Minute, MinHealthy: 0.25, MaxPercent: 98.5, MinFreeBytes: 1 << 20},
		diskChecker + "disk-utilization-threshold.enabled=false":               {CheckEvery: 2 * time.Minute, MinHealthy: 0.25, MinFreeBytes: 1 << 20},
		diskChecker + "disk-free-space-threshold.enabled=false":                {CheckEvery: 2 * time.Minute, MinHealthy: 0.25, MaxPercent: 90},
		diskChecker + "disk-utilization-watermark-low-per-disk-percentage=80f": {CheckEvery: 2 * time.Minute, MinHealthy: 0.25, MaxPercent: 90, GoodPercent: 80, MinFreeBytes: 1 << 20},
		diskChecker + "min-free-space-per-disk-watermark-high-mb=2":            {CheckEvery: 2 * time.Minute, MinHealthy: 0.25, MaxPercent: 90, MinFreeBytes: 1 << 20, GoodFreeBytes: 2 << 20},
		"bobbin.container.max-disk-mb=3":                                       {CheckEvery: 2 * time.Minute, MinHealthy: 0.25, MaxPercent: 90, MinFreeBytes: 1 << 20, ContainerBytes: 3 << 20},
		diskChecker + "enable=false":                                           {},
	} {
		node, _ := served(t, diskChecker+"min-free-space-per-disk-mb=1", setting)
		want.Guard = true // whatever the checker does
		same(t, setting, node.Core.Disks, want)
	}
	if _, _, err := read(t, asRoot, percent+"=90%").clustered(); err == nil || !strings.Contains(err.Error(), percent) {
		t.Errorf("got the error %v, want one that names the key", err)
	}
}
