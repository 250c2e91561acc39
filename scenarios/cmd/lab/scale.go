package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"bobbin/scenarios/internal/lab"
	"bobbin/scenarios/internal/probe"
)

const (
	// remembering is how long the node must know an ended container, which is as long as its token lasts.
	remembering = time.Minute
	// watching is how long processor time is counted for.
	watching = 30 * time.Second
	// rowPiece is how many containers of the long row are allocated at a time.
	rowPiece = 500

	mostIdlePercent = 1.0
	mostSlowdown    = 2.0
)

// scale is one run of bench-scale.
type scale struct {
	lab           *lab.Lab
	relay         *relay
	atOnce, inRow int
	misses        []error
}

func benchScaleCommand() *cobra.Command {
	var s scale
	cmd := &cobra.Command{
		Use:   "bench-scale",
		Short: "Run very many containers on Bobbin, and see what it holds afterwards",
		Long: "Run very many containers on Bobbin, at once and in a row, and see what it holds afterwards.\n\n" +
			"It fails if anything has grown, if a full node launches over twice as slowly, or if a quiet one takes 1% of a core.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			millis := fmt.Sprint(remembering.Milliseconds())
			return withLab(lab.Options{Native: true, LogLevel: "WARN", Settings: map[string]string{
				"yarn.nodemanager.recovery.enabled":                               "true",
				"yarn.nodemanager.resource.memory-mb":                             "65536",
				"yarn.nodemanager.log.retain-seconds":                             "1",
				"yarn.nodemanager.duration-to-track-stopped-containers":           millis,
				"yarn.resourcemanager.rm.container-allocation.expiry-interval-ms": millis,
			}}, func(l *lab.Lab) error { return s.run(cmd.Context(), l) })
		},
	}
	cmd.Flags().IntVar(&s.atOnce, "at-once", 1000, "how many containers run at once")
	cmd.Flags().IntVar(&s.inRow, "in-a-row", 100_000, "how many one application runs")
	return cmd
}

func (s *scale) run(ctx context.Context, l *lab.Lab) (err error) {
	const tracker = "yarn.resourcemanager.resource-tracker.address"
	s.lab = l
	if s.relay, err = newRelay(ctx, l.Setting(tracker)); err != nil {
		return err
	}
	if _, err := startAlone(ctx, l, "-D", tracker+"="+s.relay.address); err != nil {
		return err
	}
	fmt.Printf("\nOn %s\n\n", describeHardware())
	var r rests
	// The first application brings in all that is made on first use.
	if r.began, err = s.restAfter(ctx, 200, func(*master) error { return nil }); err != nil {
		return err
	}
	s.watchProcessor("idle")
	if r.peaked, err = s.restAfter(ctx, 10, s.fill); err != nil {
		return err
	}
	if r.ended, err = s.restAfter(ctx, 10, s.refillAndStream); err != nil {
		return err
	}
	fmt.Print(r)
	return errors.Join(append(s.misses, r.grown())...)
}

func (s *scale) restAfter(ctx context.Context, warmUps int, application func(*master) error) ([]holding, error) {
	if err := withMaster(ctx, s.lab, warmUps, application); err != nil {
		return nil, err
	}
	return s.atRest()
}

// fill times launches beside few sleepers and beside many.
func (s *scale) fill(m *master) error {
	const few, some, timed = 10, 200, 200
	m.ask("hold", some)
	s.watchProcessor(fmt.Sprintf("with %d sleeping containers", some))
	m.ask("hold", s.atOnce)
	full := m.ask("launch", timed)
	m.ask("hold", few)
	empty := m.ask("launch", timed)
	m.ask("hold", 0)
	fmt.Printf("A launch in ms: %s beside %d containers, %s beside %d\n", empty, few, full, s.atOnce)
	if m.err == nil && full.median() > mostSlowdown*empty.median() {
		s.misses = append(s.misses, fmt.Errorf("a full node launches %.1f times as slowly", full.median()/empty.median()))
	}
	return nil
}

func (s *scale) refillAndStream(m *master) error {
	m.ask("hold", s.atOnce)
	m.ask("hold", 0)
	var rates, sizes samples
	for left := s.inRow; left > 0; left -= rowPiece {
		rate := m.ask("burst", min(left, rowPiece))
		size, err := s.memory(probe.Process.ProportionalKiB)
		if m.err != nil || err != nil {
			return err
		}
		rates, sizes = append(rates, rate...), append(sizes, size)
		if len(rates)%20 == 0 {
			progress(fmt.Sprintf("%d to go, at %.0f a second and in %.0f MiB", left-rowPiece, rate[0], size))
		}
	}
	if tenth := len(rates) / 10; tenth > 0 {
		fmt.Printf("Containers a second, over %d: %s in the first tenth, %s in the last\n", s.inRow, rates[:tenth], rates[len(rates)-tenth:])
		// By the second, the node forgets as many as it starts.
		fmt.Printf("Memory in MiB: %s in the second tenth, %s in the last\n", sizes[tenth:2*tenth], sizes[len(sizes)-tenth:])
	}
	return nil
}

func (s *scale) watchProcessor(when string) {
	time.Sleep(settling)
	before := processorTime(s.lab, lab.Bobbin)
	time.Sleep(watching)
	percent := 100 * float64(processorTime(s.lab, lab.Bobbin)-before) / float64(watching)
	fmt.Printf("Share of a core %s: %.2f%%\n", when, percent)
	if percent >= mostIdlePercent {
		s.misses = append(s.misses, fmt.Errorf("the node takes %.2f%% of a core %s", percent, when))
	}
}
