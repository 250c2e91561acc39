package view

import (
	"cmp"
	"fmt"
	"slices"

	"bobbin/domain"
)

type gpuSummary struct {
	Leased  int      `json:"leased"`
	Waiting int      `json:"waiting"`
	Devices []gpuRow `json:"devices"`
}

type gpuRow struct {
	Index     int                `json:"index"`
	Minor     domain.GPUMinor    `json:"minor"`
	UUID      string             `json:"uuid,omitempty"`
	Model     string             `json:"model,omitempty"`
	Container domain.ContainerID `json:"container,omitzero"`
}

// gpusOf returns nil for a node that leases none.
func gpusOf(inventory *domain.GPUInventory) *gpuSummary {
	if inventory == nil {
		return nil
	}
	return &gpuSummary{Leased: inventory.Leased(), Waiting: len(inventory.Waiting), Devices: each(inventory.Devices, func(d domain.GPUInfo) gpuRow {
		return gpuRow{Index: d.Index, Minor: d.Minor, UUID: d.UUID, Model: d.Model, Container: d.Holder}
	})}
}

func (s *gpuSummary) facts() [][]string {
	if s == nil {
		return nil
	}
	return [][]string{{"GPUs:", fmt.Sprintf("%d of %d leased, %d waiting", s.Leased, len(s.Devices), s.Waiting)}}
}

func (s *gpuSummary) rows() []gpuRow {
	if s == nil {
		return nil
	}
	return s.Devices
}

func (s *gpuSummary) heldBy(id domain.ContainerID) []gpuRow {
	return slices.DeleteFunc(slices.Clone(s.rows()), func(row gpuRow) bool { return row.Container != id })
}

func (p *page) gpus(rows []gpuRow) {
	p.section("GPU,MINOR,MODEL,CONTAINER", each(rows, func(row gpuRow) []string {
		holder := "-"
		if row.Container != (domain.ContainerID{}) {
			holder = row.Container.String()
		}
		return []string{fmt.Sprint(row.Index), fmt.Sprint(row.Minor), cmp.Or(row.Model, "-"), holder}
	}))
}
