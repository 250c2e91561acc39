package fetch

import (
	"strings"
	"testing"
	"time"

	"github.com/benbjohnson/clock"
)

func TestOnlyTimeWithoutProgressCounts(t *testing.T) {
	clk := clock.NewMock()
	ctx, w := watch(t.Context(), clk, time.Minute)
	defer w.stop()
	for range 3 {
		clk.Add(59 * time.Second)
		if err := w.progress(); err != nil {
			t.Fatal(err)
		}
	}
	clk.Add(time.Minute)
	<-ctx.Done()
	if err := w.progress(); err == nil || !strings.Contains(err.Error(), "no progress for 1m0s") {
		t.Errorf("got %v, want a stall", err)
	}
}
