package safefs

import (
	"os"
	"syscall"
	"testing"
	"time"
)

func TestTouchAllSetsTheChosenTimesAndFollowsNoLink(t *testing.T) {
	top, old := tempDir(t), time.Unix(1_000_000, 0)
	write(t, top, "tree/deep", "file")
	write(t, top, "outside", "file")
	tree, err := top.Sub("tree")
	must(t, err)
	defer tree.Close()
	must(t, tree.Symlink("../outside/file", "link", 0))
	recent := func(name string) [2]bool {
		var stat syscall.Stat_t
		must(t, syscall.Stat(top.Path(name), &stat))
		return [2]bool{stat.Atim.Sec > old.Unix(), stat.Mtim.Sec > old.Unix()}
	}
	for times, want := range map[Times][2]bool{JustRead: {true, false}, JustWritten: {true, true}} {
		must(t, os.Chtimes(top.Path("tree/deep/file"), old, old))
		must(t, os.Chtimes(top.Path("outside/file"), old, old))
		tree.TouchAll(t.Context(), times)
		if inside, outside := recent("tree/deep/file"), recent("outside/file"); inside != want || outside != [2]bool{} {
			t.Errorf("recent are %v inside and %v outside, want %v and none", inside, outside, want)
		}
	}
}
