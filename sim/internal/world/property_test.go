package world_test

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"bobbin/sim/internal/script"
	"bobbin/sim/internal/swarm"
	"bobbin/sim/internal/world"
)

type drawn struct{ *rapid.T }

func (d drawn) IntN(n int) int { return rapid.IntRange(0, n-1).Draw(d.T, "choice") }

// machine plays drawn steps of the given kinds on one world, whose checkers are the invariant.
// A failure prints as a scenario that "bobbin sim run" takes.
func machine(t *rapid.T, settings string, kinds ...string) {
	writer, lines := swarm.NewWriter(drawn{t})
	lines = slices.Insert(lines, 2, settings)
	parse := func() *script.Scenario {
		scenario, err := script.Parse("drawn", []byte(strings.Join(lines, "\n")))
		if err != nil {
			t.Fatal(err)
		}
		return scenario
	}
	run, played := world.New(parse(), nil), 0
	judge := func(failure *world.Failure) {
		if failure != nil {
			t.Fatalf("%s: %s\n\n%s", failure.Rule, failure.Message, strings.Join(lines, "\n"))
		}
	}
	actions := map[string]func(*rapid.T){"": func(*rapid.T) {
		for _, step := range parse().Steps[played:] {
			played++
			judge(run.Play(step))
		}
	}}
	for _, kind := range swarm.Kinds {
		if slices.Contains(kinds, kind.Name) {
			actions[kind.Name] = func(*rapid.T) { lines = append(lines, kind.Write(writer), "wait 5ms") }
		}
	}
	if len(actions) != len(kinds)+1 {
		t.Fatalf("one of %q is no kind of step", kinds)
	}
	t.Repeat(actions)
	judge(run.Finish().Failure)
}

func TestContainersLiveTheirLives(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		machine(t, "", "app", "start", "wait", "finish", "stop", "preempt", "status", "signal", "start-again", "kill-shell")
	})
}

func TestExhaustion(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		machine(t, "node pool=1 pool-wait=1s", "app", "start", "job", "wait", "finish", "stop", "squat", "fail", "hang")
	})
}

func TestRestartRaces(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		machine(t, "", "start", "wait", "finish", "stop", "crash-node", "crash-warden", "crash-both", "crash-power", "shutdown",
			"reconfigure", "failover")
	})
}

func TestReferenceCounts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		machine(t, "node pool=2", "app", "start", "wait", "finish", "preempt", "double", "delay", "hang", "lose", "interrupt")
	})
}

func TestLocalization(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		machine(t, "node cache=2M", "app", "start", "wait", "finish", "stop", "fail", "interrupt", "hang", "disk", "heal", "crash-both")
	})
}
