package zookeeper_test

import (
	"testing"

	"bobbin/ports/porttest"
	"bobbin/sim/internal/agenda"
	"bobbin/sim/internal/zookeeper"
)

func TestTheContract(t *testing.T) {
	porttest.Tree(t, func(*testing.T) func() porttest.Session {
		z := zookeeper.New(new(agenda.Agenda))
		return func() porttest.Session { return z.Open() }
	}, func(t *testing.T) porttest.Wait {
		return func(what string, done func() bool) {
			if !done() {
				t.Fatal("no time passes here, so it is in vain to wait for", what)
			}
		}
	})
}
