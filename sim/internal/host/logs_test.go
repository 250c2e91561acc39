package host_test

import (
	"slices"
	"testing"

	"bobbin/domain"
	"bobbin/ports/porttest"
	"bobbin/sim/internal/host"
)

func TestTheAggregatorKeepsTheContract(t *testing.T) {
	porttest.Aggregator(t, func(t *testing.T) porttest.Archive {
		m := &machine{t: t}
		m.Host = host.New(&m.clock, m, 1, host.Size{Bytes: 1 << 30, Inodes: 1 << 20})
		return porttest.Archive{
			Aggregator: m,
			Write: func(id domain.ContainerID) {
				if m.Logs(id.App()) == nil {
					m.Files = append(m.Files, &host.File{Kind: host.Logs, App: id.App(), Disk: m.Disks[0]})
				}
				m.Logs(id.App()).Written = append(m.Logs(id.App()).Written, id)
			},
			Remove: func(id domain.AppID) { m.Logs(id).Written = nil },
			Local:  func(id domain.AppID) []domain.ContainerID { return m.Logs(id).Written },
			Saved: func(id domain.AppID) (all []domain.ContainerID) {
				for _, upload := range m.Uploads[id] {
					all = append(all, upload.Containers...)
				}
				slices.SortFunc(all, domain.ContainerID.Compare)
				return all
			},
		}
	})
}
