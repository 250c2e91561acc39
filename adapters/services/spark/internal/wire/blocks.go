package wire

import (
	"strconv"
	"strings"
)

// Block is a run of partitions in one map's output, or else a cached partition of an RDD.
type Block struct {
	// Map is the map's id, or the number of the RDD's partition.
	Map int64
	// Shuffle is the shuffle's id, or the RDD's.
	Shuffle int32
	// From is the first reducer, and To the one after the last.
	From, To int32
	Cached   bool
}

func partition(shuffle int32, mapID int64, reducer int32) Block {
	return Block{Shuffle: shuffle, Map: mapID, From: reducer, To: reducer + 1}
}

var errNoBlocks = IllegalArgument.Errorf("A fetch must name from 1 to %d blocks", MostItems)

// parseShuffleBlocks reads a list of maps, and for each a list of reducers. In a batch those are the two ends of a range.
func parseShuffleBlocks(d *decoder) (Fetch, error) {
	shuffle, maps := d.int32(), list(d, 8, d.int64)
	reducers := list(d, 4, func() []byte { return d.take(4 * d.count(4)) })
	batch := d.byte() != 0
	if len(maps) != len(reducers) {
		return Fetch{}, IllegalArgument.Errorf("%d maps come with %d lists of reducers", len(maps), len(reducers))
	}
	blocks := make([]Block, 0, len(maps))
	for i, mapID := range maps {
		own := decoder{rest: reducers[i]}
		switch count := len(own.rest) / 4; {
		case batch && count != 2:
			return Fetch{}, IllegalArgument.Errorf("A batch has two reducers for each map, and not %d", count)
		case batch:
			blocks = append(blocks, Block{Shuffle: shuffle, Map: mapID, From: own.int32(), To: own.int32()})
		case len(blocks)+count > MostItems:
			return Fetch{}, errNoBlocks
		default:
			for range count {
				blocks = append(blocks, partition(shuffle, mapID, own.int32()))
			}
		}
	}
	if len(blocks) == 0 {
		return Fetch{}, errNoBlocks
	}
	return Fetch{blocks}, nil
}

func parseMergedChunks(d *decoder) (f FetchMerged) {
	d.take(4 + 4)          // the shuffle and its merge
	d.take(4 * d.count(4)) // the reducers
	for range d.count(4) {
		f.Chunks += len(d.take(4*d.count(4))) / 4
	}
	return f
}

// parseBlockNames returns a [Fetch] or a [FetchMerged].
func parseBlockNames(names []string) (any, error) {
	if len(names) == 0 {
		return nil, errNoBlocks
	}
	if strings.HasPrefix(names[0], "shuffleChunk_") {
		return FetchMerged{len(names)}, nil
	}
	blocks := make([]Block, len(names))
	for i, name := range names {
		var ok bool
		if blocks[i], ok = parseBlockName(name); !ok {
			return nil, IllegalArgument.Errorf("Unexpected block id format: %s", name)
		}
	}
	return Fetch{blocks}, nil
}

// parseBlockName reads shuffle_SHUFFLE_MAP_REDUCER or rdd_RDD_PARTITION.
func parseBlockName(name string) (_ Block, ok bool) {
	number := func(text string, bits int) int64 {
		n, err := strconv.ParseInt(text, 10, bits)
		ok = ok && err == nil
		return n
	}
	var b Block
	switch parts := strings.SplitN(name, "_", 5); {
	case len(parts) == 4 && parts[0] == "shuffle":
		ok = true
		b = partition(int32(number(parts[1], 32)), number(parts[2], 64), int32(number(parts[3], 32)))
	case len(parts) == 3 && parts[0] == "rdd":
		ok = true
		b = Block{Cached: true, Shuffle: int32(number(parts[1], 32)), Map: number(parts[2], 32)}
	}
	return b, ok
}
