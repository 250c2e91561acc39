package main

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"path/filepath"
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
