package safefs

import "context"

// leastWeight is what an entry counts for, so that a bound on bytes bounds the walk too.
const leastWeight = 1024

// Weigh sums the lengths of the files in a tree, and may stop once it has enough. What it cannot read counts for little.
func (d Dir) Weigh(ctx context.Context, enough int64) int64 {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var total int64
	var walk func(dir Dir, depth int)
	walk = func(dir Dir, depth int) {
		_ = dir.each(ctx, func(name string) error {
			weight, isDir := int64(leastWeight), false
			if info, err := dir.Stat(name); err == nil { // which a link is not
				weight, isDir = max(min(info.Size(), enough), weight), info.IsDir()
			}
			if total += weight; total >= enough {
				stop()
			} else if isDir && depth < maxDepth {
				sub, err := dir.enter(name)
				if err != nil {
					return err
				}
				defer sub.Close()
				walk(sub, depth+1)
			}
			return nil
		})
	}
	walk(d, 0)
	return total
}
