package sim_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"bobbin/sim"
)

func TestSeedsPassAndTakeEveryTransition(t *testing.T) {
	result := sim.Sweep(t.Context(), sim.SweepOptions{Seeds: 600})
	for _, failure := range result.Failures {
		t.Errorf("seed %d: %s", failure.Seed, &failure.Failure)
	}
	if result.Seeds != 600 || len(result.Untaken) > 0 {
		t.Errorf("%d seeds never took %q", result.Seeds, result.Untaken)
	}
}

func TestOneSeedLeavesTransitionsUntaken(t *testing.T) {
	if result := sim.Sweep(t.Context(), sim.SweepOptions{Seeds: 1}); len(result.Untaken) == 0 {
		t.Error("one seed is said to take every transition")
	}
}

const childVariable = "BOBBIN_TEST_PRINT_DIGEST"

func digestOf(first uint64) string {
	return "digest " + sim.Sweep(context.Background(), sim.SweepOptions{First: first, Seeds: 40}).Digest.String()
}

// Each process has its own seed for maps' order, and its own addresses.
func TestTheDigestDependsOnlyOnTheSeeds(t *testing.T) {
	want := digestOf(1000)
	if os.Getenv(childVariable) != "" {
		fmt.Println(want)
		return
	}
	for _, processors := range []string{"1", "2", "7"} {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), childVariable+"=1", "GOMAXPROCS="+processors)
		if output, err := child.Output(); err != nil || !strings.Contains(string(output), want) {
			t.Errorf("with GOMAXPROCS=%s: %v, %s; want %s", processors, err, output, want)
		}
	}
	if digestOf(1001) == want {
		t.Error("other seeds have the same digest")
	}
}

func TestASeedIsItsScenario(t *testing.T) {
	for seed := range uint64(10) {
		swept := sim.Sweep(t.Context(), sim.SweepOptions{First: seed, Seeds: 1})
		plain, err := sim.Run("seed", []byte(sim.Scenario(seed)), sim.RunOptions{})
		if err != nil {
			t.Fatal(err)
		}
		traced, _ := sim.Run("seed", []byte(sim.Scenario(seed)), sim.RunOptions{Trace: true})
		if plain.Events != swept.Events || traced.Digest != plain.Digest {
			t.Errorf("seed %d: %d events swept, %d run; digests %s and, with a trace, %s", seed, swept.Events, plain.Events, plain.Digest, traced.Digest)
		}
	}
}

func TestACancelledSweepReturnsWhatItHas(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	result := sim.Sweep(ctx, sim.SweepOptions{Seeds: 1 << 40, Workers: 1, Progress: func(so *sim.SweepResult) {
		if so.Seeds == 3 {
			cancel()
		}
	}})
	if whole := sim.Sweep(t.Context(), sim.SweepOptions{Seeds: 3}); result.Seeds != 3 || result.Digest != whole.Digest {
		t.Errorf("got %d seeds with the digest %s, want 3 with %s", result.Seeds, result.Digest, whole.Digest)
	}
}

func TestShrinkKeepsOnlyWhatTheFailureNeeds(t *testing.T) {
	const passing = "cluster jitter=5\nfile f\napp a user=alice\nstart c app=a needs=f lingers\nwait 1s\ncrash node\nwait 3s\n"
	if got := sim.Shrink(passing); got != passing {
		t.Errorf("a passing scenario became:\n%s", got)
	}
	want := "# Fails at 100ms (expectation): uid2 has state \"free\", where \"leased\" is expected\nexpect uid2 leased\n"
	if got := sim.Shrink(passing + "expect uid2 leased\nfinish a\n"); got != want {
		t.Errorf("got:\n%s", got)
	}
}
