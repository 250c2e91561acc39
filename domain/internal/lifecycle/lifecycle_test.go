package lifecycle

import (
	"fmt"
	"strings"
	"testing"

	"github.com/looplab/fsm"
)

func door(events ...fsm.EventDesc) Declaration {
	return Declaration{Name: "door", States: []string{"shut", "open"}, Triggers: []string{"push", "knock"}, Events: events}
}

var push = fsm.EventDesc{Name: "push", Src: []string{"shut"}, Dst: "open"}

func TestTableFollowsTheDeclaration(t *testing.T) {
	table := Compile[uint8, uint8](door(push, fsm.EventDesc{Name: "knock", Src: []string{"shut"}, Dst: "shut"}))
	if next, ok := table.Next(0, 0); !ok || next != 1 {
		t.Errorf("push leads to %d, %v", next, ok)
	}
	if next, ok := table.Next(0, 1); !ok || next != 0 {
		t.Errorf("a self-transition leads to %d, %v", next, ok)
	}
	if _, ok := table.Next(1, 0); ok {
		t.Error("an undeclared transition is allowed")
	}
	if _, err := table.Parse("ajar"); err == nil {
		t.Error("an unknown state parses")
	}
}

func TestMistakesAreRefused(t *testing.T) {
	for want, mistake := range map[string]fsm.EventDesc{
		"declared twice":  push,
		"unknown state":   {Name: "knock", Src: []string{"ajar"}, Dst: "shut"},
		"unknown trigger": {Name: "kick", Src: []string{"shut"}, Dst: "open"},
	} {
		t.Run(want, func(t *testing.T) {
			defer func() {
				if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
					t.Errorf("got %s", got)
				}
			}()
			Compile[uint8, uint8](door(push, mistake))
		})
	}
}
