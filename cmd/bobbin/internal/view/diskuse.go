package view

import (
	"cmp"
	"maps"
	"slices"

	"bobbin/domain"
)

// diskUse is over all disks, as of their last weighings.
type diskUse struct {
	DiskBytes  int64 `json:"disk_bytes"`
	DiskInodes int64 `json:"disk_inodes"`
}

func (u diskUse) plus(w domain.Weight) diskUse {
	return diskUse{u.DiskBytes + w.Bytes, u.DiskInodes + w.Inodes}
}

func diskUseOf(inventory *domain.Inventory, counts func(domain.Weight) bool) (total diskUse) {
	for _, w := range inventory.Weights {
		if counts(w) {
			total = total.plus(w)
		}
	}
	return total
}

type submitterRow struct {
	User string `json:"user"`
	diskUse
}

// submitters lists those who hold anything, the greatest first.
func submitters(inventory *domain.Inventory) []submitterRow {
	users := inventory.Submitters()
	held := map[string]diskUse{}
	for _, w := range inventory.Weights {
		if user := users[w.App]; user != "" {
			held[user] = held[user].plus(w)
		}
	}
	rows := each(slices.Sorted(maps.Keys(held)), func(user string) submitterRow { return submitterRow{user, held[user]} })
	slices.SortStableFunc(rows, func(a, b submitterRow) int { return cmp.Compare(b.DiskBytes, a.DiskBytes) })
	return rows
}
