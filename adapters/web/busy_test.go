package web

import (
	"fmt"
	"maps"
	"math"
	"testing"
	"time"

	"bobbin/adapters/control"
	"bobbin/domain"
	"bobbin/domain/tags"
)

// hostile tries to be an element, to leave an attribute, to clear a terminal and to reverse what follows.
const hostile = `"><img src=x onerror=alert(1)></pre>` + "\x1b[2J\u202e"

func containerOf(app, number int) domain.ContainerID {
	return idOf(fmt.Sprintf("container_1700000000000_%04d_01_%06d", app, number))
}

// busyNode has 1,000 containers in ten applications, the first of which is alice's. Every text that a user
// chooses is somewhere the odd one. In each application the last three wait for a download, have failed and have succeeded.
func busyNode(odd string) control.Report {
	report := smallNode()
	inventory := &report.Inventory
	inventory.Capacity, inventory.Apps, inventory.Containers = domain.Capacity{MemoryMB: 2 << 20, VCores: 1200}, nil, nil
	report.Activity = map[domain.ContainerID]control.Activity{}
	for a, user := range []string{"alice", "bob", "carol", "dmitri", "etl", "farah", "gus", "山田", "ivy", odd} {
		app, tenant := containerOf(a+1, 1).App(), domain.Tenant{User: user, UID: alice.UID + domain.UID(a)}
		inventory.Apps = append(inventory.Apps, domain.AppInfo{
			Standing: in(domain.AppActive), ID: app, Tenant: tenant, Logs: domain.LogReport{Status: domain.LogsRunning, Message: "upload of " + odd},
		})
		inventory.Leases = append(inventory.Leases, domain.LeaseInfo{
			Standing: in(domain.LeaseLeased), Tenant: tenant, Since: now.Add(-time.Hour), Leased: now.Add(-time.Hour),
			Holders: []domain.Holder{{App: app, Purpose: "application"}, {App: app, Purpose: "logs"}},
		})
		resource := domain.ResourceInfo{
			Standing: in(domain.ResourceFetching), Holders: []domain.ContainerID{containerOf(a+1, 98)},
			Entry:  domain.CacheEntry{ID: domain.ResourceID(a + 1), Disk: "/data/1", Visibility: domain.Application, Tenant: tenant, App: app},
			Source: domain.Source{Scheme: "hdfs", Authority: "nn", Path: "/user/" + user + "/env.tgz"},
		}
		inventory.Resources = append(inventory.Resources, resource)
		for n := 1; n <= 100; n++ {
			c := domain.ContainerInfo{
				Standing: in(domain.ContainerRunning), ID: containerOf(a+1, n), Tenant: tenant, Capacity: domain.Capacity{MemoryMB: 2048, VCores: 1},
				Created: now.Add(-time.Hour), Master: n == 1, Tag: tags.Tag(0x10000001 + a%3),
			}
			memory := int64(100+(a*100+n)*7919%1900) << 20
			activity := control.Activity{Since: now.Add(-time.Duration(3600-n*30-a) * time.Second), PeakBytes: memory}
			switch n {
			case 98:
				c.Standing, c.Resources = in(domain.ContainerLocalizing), []domain.ResourceID{resource.Entry.ID}
			case 99:
				c.Standing, c.Complete, c.Outcome = in(domain.ContainerDone), true, &domain.Outcome{Status: 1, Diagnostics: "It said " + odd}
			case 100:
				c.Standing, c.Complete, c.Outcome = in(domain.ContainerDone), true, &domain.Outcome{}
			default:
				activity.Use = control.Sample{Time: now, MemoryBytes: memory, Cores: float64(n*37%100) / 100}
			}
			inventory.Containers, report.Activity[c.ID] = append(inventory.Containers, c), activity
		}
	}
	addTroubles(&report, odd)
	addStories(&report, odd)
	return report
}

const quarantinedUID = 1900000010

func addTroubles(report *control.Report, odd string) {
	inventory := &report.Inventory
	inventory.Free = []domain.UID{1900000011, 1900000012}
	inventory.Leases = append(inventory.Leases, domain.LeaseInfo{
		Standing: in(domain.LeaseQuarantined), Tenant: domain.Tenant{UID: quarantinedUID}, Since: now.Add(-time.Minute), Problem: "cannot remove " + odd,
	})
	inventory.Disks = []domain.DiskInfo{{Standing: in(domain.DiskSound), Dir: "/data/1", Local: true}, {Standing: in(domain.DiskTight), Dir: "/data/2", Local: true, Logs: true, Fault: "3% is free"}}
	report.Vitals.Space = map[domain.DiskNumber]domain.Space{1: {Bytes: 4 << 40, FreeBytes: 3 << 40}, 2: {Bytes: 4 << 40, FreeBytes: 1 << 37}}
	inventory.Ends = domain.EndCounts{Succeeded: 5210, Failed: 31, Killed: 140, Unleased: 2}
	inventory.Counts = domain.CacheCounts{Hits: 900, Downloads: 99, FailedDownloads: 1, Uploads: []domain.UploadCount{{Result: domain.UploadFailed, Count: 1, Last: "refused " + odd}}}
	inventory.TagProblem = "line 3: " + odd
	inventory.Tags = &tags.Mapping{
		Users: []tags.Rule{{Name: odd, Tag: 0x10000001, Line: 3}}, Groups: []tags.Rule{{Name: "finance", Tag: 0x10000002, Line: 7}},
		Default: tags.Rule{Tag: 0x10000003, Line: 9},
	}
}

func addStories(report *control.Report, odd string) {
	for i, step := range [][3]string{{"accept", "waiting"}, {"admit", "localizing"}, {"launch", "launching", "note " + odd}, {"launched", "running"}} {
		at := now.Add(-time.Hour + time.Duration(i*i*37)*time.Millisecond)
		report.Story = append(report.Story, control.Change{Time: at, Subject: idOf(running).Subject(), Trigger: step[0], To: step[1], Detail: step[2]})
	}
	report.Story = append(report.Story,
		control.Change{Time: now, Subject: alice.UID.Subject(), Trigger: "claimed", To: "leased", Detail: "predecessor"},
		control.Change{Time: now, Subject: idOf(running).App().Subject(), Trigger: "activate", To: "active", Detail: "note " + odd},
		control.Change{Time: now, Subject: containerOf(1, 500).Subject(), Trigger: "retire", To: "retired", Detail: "last words"})
	for i := range 60 {
		report.Samples = append(report.Samples, control.Sample{
			Time: now.Add(time.Duration(i-59) * 3 * time.Second), MemoryBytes: int64(120+i*5) << 20, Cores: 0.5 + math.Sin(float64(i)/4)/3,
		})
	}
}

func startBusy(t *testing.T, odd string, adjust ...func(*Options, *Sources)) *rig {
	t.Helper()
	return start(t, adjust...).busy(odd)
}

func (r *rig) busy(odd string) *rig {
	r.change(func(report *control.Report) { *report = busyNode(odd) })
	return r
}

// everyPage has one of each kind.
var everyPage = map[string]string{
	"overview": "/node", "applications": "/node/allApplications", "application": "/node/application/application_1700000000000_0001",
	"containers": "/node/allContainers?sort=-container", "container": "/node/container/" + running,
	"failed": "/node/container/" + containerOf(10, 99).String(), "stuck": "/node/container/" + containerOf(10, 98).String(),
	"pool": "/node/pool", "lease": fmt.Sprint("/node/pool/", quarantinedUID), "caches": "/node/caches", "tags": "/node/tags",
	"logs": "/node/containerlogs/" + running + "/alice", "log": "/node/containerlogs/" + running + "/alice/stdout",
}

// withPast has the node remember an application of somebody's, and returns every kind of page with those that tell of it.
func (r *rig) withPast(user string) map[string]string {
	id := containerOf(20, 1)
	r.remember(id, user, 3, "It has exited with the status 3, says "+user)
	r.past.Refuse(now, domain.RefusedStart{Container: containerOf(20, 2), User: user, Refusal: domain.RefusalError{Reason: domain.RefusedToken, Message: "No token of " + user}})
	pages := map[string]string{
		"remembered": pagePath(id.Subject()), "refused": pagePath(containerOf(20, 2).Subject()), "gone": pagePath(id.App().Subject()),
		"candidates": "/node/container/container_1700000000000_002", "unknown": pathOf("no", user),
	}
	maps.Copy(pages, everyPage)
	return pages
}
