package network

import (
	"fmt"
	"testing"

	"bobbin/scenarios/internal/imagelab"
)

func TestAContainerInAnImageHasItsSubmittersTag(t *testing.T) {
	eachMechanism(t, func(s *site, _ string) {
		image := imagelab.New(s.t, imagelab.Config{}, imagelab.Layer(s.t, imagelab.Base(s.t)...)).WriteLayout(s.t, s.path("layout"))
		all := s.guardedGates()
		var everyone []application
		var want []string
		for user, tag := range tagOf {
			script := "bash <<'END'\n" + all.knock(user+" in $(cat /etc/release)") + "END\n"
			everyone = append(everyone, application{User: user, Image: image, Command: script})
			want = append(want, reaches(user+" in base", tag))
		}
		s.startWorkload(everyone...).endsWith(0, want...)
	})
}

func TestAPullCarriesItsSubmittersTag(t *testing.T) {
	eachMechanism(t, func(s *site, _ string) {
		g := s.guardedGates()[1]
		pull := func(user string) *process {
			// The gate is no registry, so the pull fails either way.
			return s.startWorkload(application{User: user, Command: "true", Image: fmt.Sprintf("127.0.0.1:%d/app", g.port)})
		}
		pull("carol").endsWith(1, "connection refused")
		if calls := g.calls.Load(); calls != 0 {
			s.t.Errorf("carol's pull made %d calls to the gate of bob's group", calls)
		}
		pull("bob").endsWith(1)
		if g.calls.Load() == 0 {
			s.t.Error("bob's pull did not reach the gate of his group")
		}
	})
}
