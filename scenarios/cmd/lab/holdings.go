package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"go.etcd.io/bbolt"

	"bobbin/scenarios/internal/lab"
	"bobbin/scenarios/internal/probe"
)

// holding is one kind of thing that a node could hoard.
type holding struct {
	name   string
	amount float64
	// slack is by what share it may differ between two moments of rest.
	slack float64
	// perApplication is how much each application may add to it.
	perApplication float64
	// marksPeak is for what keeps a trace of the first peak, and must not grow after that.
	marksPeak bool
}

// atRest waits until the node may forget all that it has run, and the lease is back.
func (s *scale) atRest() ([]holding, error) {
	state := filepath.Join(s.lab.Setting("hadoop.tmp.dir"), "yarn-nm-recovery", "bobbin")
	for began := time.Now(); hasLogs(s.lab.Setting("yarn.nodemanager.log-dirs")); time.Sleep(time.Second) {
		if time.Since(began) > 10*time.Minute {
			return nil, errors.New("the application's logs are still there")
		}
	}
	time.Sleep(remembering + 2*settling)
	memory, err := s.memory(probe.Process.ProportionalKiB)
	if err != nil {
		return nil, err
	}
	anonymous, err := s.memory(probe.Process.AnonymousKiB)
	if err != nil {
		return nil, err
	}
	var descriptors, threads, mounts int
	for _, p := range ownProcesses(s.lab, lab.Bobbin) {
		own, _ := strconv.Atoi(p.Status("Threads"))
		descriptors, threads, mounts = descriptors+p.Descriptors(), threads+own, mounts+strings.Count(p.Read("mountinfo"), "\n")
	}
	tree, err := os.ReadFile(filepath.Join(state, "warden", "cgroup"))
	if err != nil {
		return nil, err
	}
	records, err := countRecords(filepath.Join(state, "node", "state.db"))
	return []holding{
		{name: "memory in MiB", amount: memory, slack: 0.25},
		{name: "anonymous memory", amount: anonymous, slack: 0.1, marksPeak: true}, // Go never frees its records of goroutines and spans
		{name: "threads", amount: float64(threads), slack: 0.25},
		{name: "descriptors", amount: float64(descriptors)},
		{name: "cgroups", amount: float64(len(probe.CgroupsBeneath(string(tree))) + len(probe.LegacyCgroups(filepath.Base(string(tree)))))},
		{name: "mounts", amount: float64(mounts)},
		{name: "local files", amount: float64(countEntries(s.lab.Setting("yarn.nodemanager.local-dirs")))},
		{name: "stored records", amount: float64(records), perApplication: 1}, // the next application gets another uid, whose record stays
		{name: "bytes of a heartbeat", amount: float64(s.relay.lastCall.Load()), slack: 0.05},
	}, err
}

// memory is in MiB.
func (s *scale) memory(measure func(probe.Process) (int, error)) (float64, error) {
	var kib int
	for _, p := range ownProcesses(s.lab, lab.Bobbin) {
		size, err := measure(p)
		if err != nil {
			return 0, err
		}
		kib += size
	}
	return float64(kib) / kibPerMiB, nil
}

func hasLogs(dir string) bool {
	applications, _ := filepath.Glob(filepath.Join(dir, "application_*"))
	return len(applications) > 0
}

func countEntries(root string) (count int) {
	_ = filepath.WalkDir(root, func(string, fs.DirEntry, error) error {
		count++
		return nil
	})
	return count
}

// countRecords reads a copy, since the node has the store locked.
func countRecords(store string) (count int, _ error) {
	content, err := os.ReadFile(store)
	if err != nil {
		return 0, err
	}
	if err := os.WriteFile(store+".copy", content, 0o600); err != nil {
		return 0, err
	}
	defer os.Remove(store + ".copy")
	db, err := bbolt.Open(store+".copy", 0o600, nil)
	if err != nil {
		return 0, err
	}
	defer db.Close()
	err = db.View(func(tx *bbolt.Tx) error {
		return tx.ForEach(func(_ []byte, bucket *bbolt.Bucket) error {
			count += bucket.Stats().KeyN
			return nil
		})
	})
	return count, err
}

// rests are a node's holdings before a peak, after it, and after a second peak and a long row.
type rests struct{ began, peaked, ended []holding }

func (r rests) String() string {
	text := fmt.Sprintf("\n%-22s %8s %8s %8s\n", "At rest", "began", "peaked", "ended")
	for i, h := range r.began {
		text += fmt.Sprintf("%-22s %8.4g %8.4g %8.4g\n", h.name, h.amount, r.peaked[i].amount, r.ended[i].amount)
	}
	return text
}

func (r rests) grown() (err error) {
	for i, began := range r.began {
		if peaked, ended := r.peaked[i], r.ended[i]; began.marksPeak {
			err = errors.Join(err, peaked.outgrown(ended, 1))
		} else {
			err = errors.Join(err, began.outgrown(peaked, 1), began.outgrown(ended, 2))
		}
	}
	return err
}

func (h holding) outgrown(later holding, applications float64) error {
	if later.amount > h.amount+h.amount*h.slack+h.perApplication*applications {
		return fmt.Errorf("%s: %.4g has grown to %.4g", h.name, h.amount, later.amount)
	}
	return nil
}
