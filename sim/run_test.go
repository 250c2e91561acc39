package sim_test

import (
	"strings"
	"testing"
	"unicode/utf16"

	"bobbin/sim"
	"bobbin/sim/internal/script"
)

const plain = "# Two files.\nfile f\nfile g\napp a1 user=alice\nstart c1 app=a1 needs=f,g runs=2s exit=7 lingers\nuntil c1 done status=7 says=\"code 7\"\n"

func inUTF16(text string) string {
	var encoded []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		encoded = append(encoded, byte(unit), byte(unit>>8))
	}
	return string(encoded)
}

func TestAScenarioIsReadHoweverItWasTyped(t *testing.T) {
	want, err := sim.Run("plain", []byte(plain), sim.RunOptions{})
	if err != nil || want.Failure != nil {
		t.Fatal(err, want)
	}
	for name, text := range map[string]string{
		"CRLF":              strings.ReplaceAll(plain, "\n", "\r\n"),
		"CR":                strings.ReplaceAll(plain, "\n", "\r"),
		"byte-order mark":   "\ufeff" + plain,
		"UTF-16":            inUTF16(plain),
		"no last line end":  strings.TrimSpace(plain),
		"indented":          strings.ReplaceAll(plain, "\n", " \n\n\t"),
		"spaced":            strings.NewReplacer("=", " = ", ",", ", ").Replace(plain),
		"no-break spaces":   strings.ReplaceAll(plain, " app", "\u00a0app"),
		"curly quotes":      strings.Replace(strings.Replace(plain, `"`, "“", 1), `"`, "”", 1),
		"capitals":          strings.NewReplacer("start", "Start", "runs=2s", "RUNS=2S", "done", "DONE", "lingers", "Lingers=Yes").Replace(plain),
		"trailing comments": strings.ReplaceAll(plain, "\n", " # why\n"),
	} {
		if got, err := sim.Run(name, []byte(text), sim.RunOptions{}); err != nil || got.Failure != nil || got.Digest != want.Digest {
			t.Errorf("%s: %v, %+v", name, err, got)
		}
	}
}

func TestAMistakeGetsItsLineAndASuggestion(t *testing.T) {
	const before = "file jar\napp a1 user=alice\nstart c1 app=a1\n"
	for line, want := range map[string]string{
		"satrt c2 app=a1":             `unknown step "satrt"; did you mean "start"?`,
		"explode":                     `unknown step "explode"; choose from app, bind,`,
		"start c2 ap=a1":              `unknown option "ap"; did you mean "app"?`,
		"start c2":                    `"start" needs app=...`,
		"start c2 app=a2":             `unknown application "a2"; did you mean "a1"?`,
		"start c2 app=c1":             `"c1" is a container, not an application`,
		"start c1 app=a1":             `"c1" already stands for a container`,
		"start c2 app=a1 needs=jarr":  `unknown file "jarr"; did you mean "jar"?`,
		"start c2 app=a1 runs=5":      `runs must be a time such as 250ms`,
		"start c2 app=a1 runs 5s":     `runs needs a value: write runs=...`,
		"start c2 app=a1 exit=256":    `exit must be a whole number from 0 to 255, not "256"`,
		"start c2 app=a1 linger":      `unknown word "linger"; did you mean "lingers"?`,
		"start c2 app=a1 on=n2":       `unknown node "n2"; the nodes are n1 to n1`,
		"start c2 app=a1 app=a1":      `app= is given twice`,
		"start c2 app= runs=1s":       `app= needs a value`,
		"expect c1 runnign":           `unknown container state "runnign"; did you mean "running"?`,
		"expect c1":                   `"expect" needs a state`,
		`expect c1 says="open`:        `the quotation mark is never closed`,
		"fail fech":                   `unknown call "fech"; did you mean "fetch"?`,
		"fail launch of=c3":           `unknown name "c3"; did you mean "c1"?`,
		"double launch":               `only a message can arrive twice`,
		"crash kernel":                `unknown victim "kernel"; choose from node, warden, both, power`,
		"node pool=1":                 `"node" must come before the first step`,
		"wait -1s":                    `wait cannot be negative`,
		"wait":                        `"wait" needs a time`,
		"file f size=lots":            `size must be a size such as`,
		"fill-disk 2":                 `the disk must be a whole number from 1 to 1`,
		"workload tasks=9..1":         `tasks must begin with its lower end`,
		"workload every=0s for=9000h": `every must be at least 1ms`,
	} {
		_, err := sim.Run("my.scenario", []byte(before+line), sim.RunOptions{})
		if err == nil || !strings.HasPrefix(err.Error(), "my.scenario:4: "+want) {
			t.Errorf("%s\n got %v\nwant %s", line, err, want)
		}
	}
	if _, err := sim.Run("my.scenario", []byte("# nothing\n"), sim.RunOptions{}); err == nil || !strings.Contains(err.Error(), "no steps") {
		t.Errorf("an empty scenario gives %v", err)
	}
}

func TestAnUnmetExpectationFailsAtItsLine(t *testing.T) {
	for line, want := range map[string]string{
		"expect c1 status=0":     `c1 has status "7", where "0" is expected`,
		"expect c1 says=missing": `c1 has says "Container exited with a non-zero exit code 7."`,
		"expect uid1 user=bob":   `uid1 has user "alice"`,
		"expect f fetches=2":     `f has fetches "1"`,
		"until a1 gone":          `a1 has state "active", where "gone" is expected, even after 24h`,
	} {
		result, err := sim.Run("x", []byte(plain+line), sim.RunOptions{})
		if err != nil {
			t.Fatal(err)
		}
		if f := result.Failure; f == nil || f.Rule != "expectation" || f.Line != 7 || !strings.HasPrefix(f.Message, want) {
			t.Errorf("%s gives %+v", line, f)
		}
	}
}

func FuzzScenario(f *testing.F) {
	f.Add(plain)
	f.Add(sim.Scenario(1))
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := script.Parse("fuzz", []byte(text)); err != nil && !strings.HasPrefix(err.Error(), "fuzz:") {
			t.Errorf("the error has no place: %v", err)
		}
	})
}
