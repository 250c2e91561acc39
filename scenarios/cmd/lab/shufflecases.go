package main

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"bobbin/scenarios/internal/lab"
)

// shuffleCase is a job's share of one node.
type shuffleCase struct {
	name           string
	maps, reducers int
	partitionBytes int
}

var shuffleCases = []shuffleCase{
	{name: "8 MiB partitions", maps: 4, reducers: 10, partitionBytes: 8 << 20},
	{name: "128 KiB partitions", maps: 20, reducers: 40, partitionBytes: 128 << 10},
	{name: "2 KiB partitions", maps: 100, reducers: 40, partitionBytes: 2 << 10},
}

func (c shuffleCase) attempt(number int) string {
	return fmt.Sprintf("attempt_%d_0001_m_%06d_0", c.partitionBytes, number)
}

// partition returns bytes that no other has.
func (c shuffleCase) partition(number, reducer int) []byte {
	var seed [32]byte
	copy(seed[:], fmt.Sprint(c.partitionBytes, number, reducer))
	content := make([]byte, c.partitionBytes)
	_, _ = rand.NewChaCha8(seed).Read(content) // it cannot fail
	return content
}

func writeMapOutputs(root string) error {
	for _, c := range shuffleCases {
		for number := range c.maps {
			var data, index []byte
			for reducer := range c.reducers {
				for _, field := range []int{len(data), c.partitionBytes, c.partitionBytes} {
					index = binary.BigEndian.AppendUint64(index, uint64(field))
				}
				data = append(data, c.partition(number, reducer)...)
			}
			index = binary.BigEndian.AppendUint64(index, uint64(crc32.ChecksumIEEE(index)))
			dir := filepath.Join(root, c.attempt(number))
			err := errors.Join(os.MkdirAll(dir, 0o755), os.WriteFile(dir+"/file.out", data, 0o644), os.WriteFile(dir+"/file.out.index", index, 0o644))
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// shuffleComparison is the outcome of bench-shuffle.
type shuffleComparison struct {
	hardware string
	withTLS  bool
	// rates has the bytes a second of each case, for the nodes that were measured.
	rates map[lab.Daemon][]float64
}

// speedup is zero unless both nodes were measured.
func (c shuffleComparison) speedup(i int) float64 {
	if len(c.rates) < 2 {
		return 0
	}
	return c.rates[lab.Bobbin][i] / c.rates[lab.NodeManager][i]
}

func (c shuffleComparison) table() string {
	const row = "%-20s %13s %9s %9s\n"
	var text strings.Builder
	fmt.Fprintf(&text, "\nMedian MB/s to %d fetchers, %s TLS, on %s\n\n", fetchers, map[bool]string{true: "with", false: "without"}[c.withTLS], c.hardware)
	fmt.Fprintf(&text, row, "", "Hadoop "+lab.Version, "Bobbin", "speed-up")
	for i, of := range shuffleCases {
		cell := func(node lab.Daemon) string {
			if c.rates[node] == nil {
				return "-"
			}
			return fmt.Sprintf("%.1f", c.rates[node][i]/1e6)
		}
		speedup := "-"
		if c.speedup(i) > 0 {
			speedup = fmt.Sprintf("%.2fx", c.speedup(i))
		}
		fmt.Fprintf(&text, row, of.name, cell(lab.NodeManager), cell(lab.Bobbin), speedup)
	}
	return text.String()
}

func (c shuffleComparison) verdict() (err error) {
	for i, of := range shuffleCases {
		if speedup := c.speedup(i); speedup > 0 && speedup < 1 {
			err = errors.Join(err, fmt.Errorf("%s: Bobbin is only %.2f times as fast as Hadoop", of.name, speedup))
		}
	}
	return err
}
