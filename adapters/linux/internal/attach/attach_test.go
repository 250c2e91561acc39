package attach

import "testing"

func TestTheRelayHoldsADescriptorOnlyWhileItWatches(t *testing.T) {
	var r Relay
	defer r.Close()
	for range 2 {
		first, second := &watch{ctx: t.Context(), tmp: t.TempDir()}, &watch{ctx: t.Context(), tmp: t.TempDir()}
		if !r.add(first) || !r.add(second) {
			t.Fatal("a directory is not watched")
		}
		if r.end(first); r.inotify == nil {
			t.Fatal("the second watch has lost its descriptor")
		}
		if r.end(second); r.inotify != nil {
			t.Fatal("the descriptor has outlived the last watch")
		}
	}
}
