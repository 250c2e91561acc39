package warden

import (
	"testing"

	"bobbin/adapters/linux/internal/linuxtest"
)

var (
	pureV2    = netHost{release: "5.14.0-427.el9.x86_64"}
	hybrid    = netHost{release: "5.15.0-91-generic", classes: "/sys/fs/cgroup/net_cls"}
	oldHybrid = netHost{release: "5.14.21-default", classes: hybrid.classes}
)

func TestEachHostTagsInTheWaysThatItCan(t *testing.T) {
	for host, want := range map[netHost][2]bool{pureV2: {false, true}, hybrid: {true, true}, oldHybrid: {true, false}} {
		if classID, path, err := host.mechanisms(TagByAny); [2]bool{classID, path} != want || err != nil {
			t.Errorf("%+v tags by class id: %v, and by path: %v; %v", host, classID, path, err)
		}
	}
	_, _, err := pureV2.mechanisms(TagByClassID)
	linuxtest.Refused(t, err, "not mounted")
	_, _, err = oldHybrid.mechanisms(TagByPath)
	linuxtest.Refused(t, err, "Linux 5.14.21")
}

func TestShapingIsRefusedWhereNetClsWouldBlindIt(t *testing.T) {
	must(t, pureV2.checkShaping(true))
	must(t, hybrid.checkShaping(true))
	linuxtest.Refused(t, oldHybrid.checkShaping(true), "cannot both be on")
	linuxtest.Refused(t, oldHybrid.checkShaping(false), "cannot shape")
}
