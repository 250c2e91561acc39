package view

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"bobbin/adapters/control"
	"bobbin/adapters/finished"
	"bobbin/domain"
	"bobbin/ports"
)

// Choice says which containers to list.
type Choice struct {
	// Subject and User, unless zero, are whose.
	Subject domain.Subject
	User    string
	// Current is for those that have not ended.
	Current bool
	// Ended is nil unless those are asked for.
	Ended *finished.Listing
}

type containers struct {
	Time       time.Time    `json:"time"`
	Containers []currentRow `json:"containers"`
	Finished   []endedRow   `json:"finished,omitzero"`
	// More counts the finished that are left out.
	More int `json:"more_finished,omitempty"`
}

type currentRow struct {
	containerRow
	PIDs []int `json:"pids"`
	// Processes are listed only for one container.
	Processes []process `json:"processes,omitempty"`
}

type process struct {
	PID         int     `json:"pid"`
	Parent      int     `json:"parent"`
	MemoryBytes int64   `json:"memory_bytes"`
	CPUSeconds  float64 `json:"cpu_seconds"`
	Command     string  `json:"command"`
}

// Containers lists some, with what the host shows of them.
func Containers(report control.Report, sightings []ports.Sighting, chosen Choice) View {
	seen := map[domain.ContainerID]ports.Sighting{}
	for _, s := range sightings {
		seen[s.Container] = s
	}
	_, one := chosen.Subject.Container()
	v := containers{Time: report.Time, Containers: []currentRow{}}
	for _, c := range report.Inventory.Containers {
		if chosen.Current && !c.Complete && control.Covers(chosen.Subject, c.ID) && cmp.Or(chosen.User, c.Tenant.User) == c.Tenant.User {
			v.Containers = append(v.Containers, currentRowOf(report.Time, containerRowOf(&report, &c), seen[c.ID], one))
		}
	}
	if ended := chosen.Ended; ended != nil {
		v.Finished, v.More = each(ended.Summaries, endedRowOf), ended.Total-len(ended.Summaries)
	} else if record := report.Record; one && record != nil && record.Summary.Ending != "" {
		v.Finished = []endedRow{endedRowOf(record.Summary)}
	}
	return v
}

func currentRowOf(now time.Time, c containerRow, seen ports.Sighting, withProcesses bool) currentRow {
	row := currentRow{containerRow: c, PIDs: each(seen.Processes, func(p ports.Process) int { return p.PID })}
	if seen.Weighed {
		row.Use.diskUse = diskUse{DiskBytes: seen.Disk.Bytes, DiskInodes: seen.Disk.Inodes}
	}
	if use := &row.Use; use.Measured.IsZero() && len(seen.Processes) > 0 { // the node has yet to measure it, or measures none
		use.Measured = now
		for _, p := range seen.Processes {
			use.MemoryBytes += p.ResidentBytes
			use.Cores += p.CPU.Seconds() / max(now.Sub(c.Since).Seconds(), 1)
		}
	}
	if withProcesses {
		row.Processes = each(seen.Processes, func(p ports.Process) process {
			return process{PID: p.PID, Parent: p.Parent, MemoryBytes: p.ResidentBytes, CPUSeconds: p.CPU.Seconds(), Command: p.Command}
		})
	}
	return row
}

func (v containers) render(p *page) {
	if len(v.Containers)+len(v.Finished) == 0 {
		p.line("There is no such container.")
	}
	p.section("CONTAINER,USER,STATE,FOR,CORES,MEMORY,DISK,PIDS", each(v.Containers, func(c currentRow) []string {
		return []string{c.ID.String(), c.User, c.State, c.age(v.Time), c.Use.cores(), c.Use.memory(), size(c.Use.DiskBytes), somePIDs(c.PIDs)}
	}))
	for _, c := range v.Containers {
		p.section("PID,PARENT,CPU TIME,MEMORY,COMMAND", each(c.Processes, func(p process) []string {
			return []string{fmt.Sprint(p.PID), fmt.Sprint(p.Parent), fmt.Sprintf("%.2fs", p.CPUSeconds), size(p.MemoryBytes), p.Command}
		}))
	}
	p.ended(v.Finished)
	if v.More > 0 {
		p.line("And %d earlier ones, which a greater --last shows.", v.More)
	}
}

func somePIDs(pids []int) string {
	const most = 6
	text := strings.Join(each(pids[:min(len(pids), most)], func(pid int) string { return fmt.Sprint(pid) }), ",")
	if len(pids) > most {
		text += fmt.Sprintf(" and %d more", len(pids)-most)
	}
	return cmp.Or(text, "-")
}

type logs struct {
	id domain.ContainerID
	control.Logs
}

// Logs lists a container's.
func Logs(id domain.ContainerID, found control.Logs) View { return logs{id, found} }

func (v logs) render(p *page) {
	if len(v.Files) == 0 {
		p.line("%s has no logs%s", v.id, strings.TrimSuffix(", since "+v.Why, ", since "))
	}
	p.section("FILE,SIZE,WHERE", each(v.Files, func(log control.Log) []string {
		if log.Upload != "" {
			return []string{log.Name, size(log.Size), "aggregated in " + log.Upload}
		}
		return []string{log.Name, size(log.Size), "on the node"}
	}))
}
