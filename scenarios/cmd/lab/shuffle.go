package main

import (
	"context"
	"crypto/tls"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"bobbin/scenarios/internal/lab"
)

const jobSecret = "job-secret"

func benchShuffleCommand() *cobra.Command {
	var withTLS bool
	cmd := comparing(&cobra.Command{
		Use:   "bench-shuffle",
		Short: "Measure the shuffle's throughput, on Hadoop's NodeManager and on Bobbin",
		Long: "Measure the shuffle's throughput, on Hadoop's NodeManager and on Bobbin.\n\n" +
			"When both run, it fails unless Bobbin is at least as fast in every case.",
	}, func(ctx context.Context, nodes contenders) error { return compareShuffles(ctx, nodes, withTLS) })
	cmd.Flags().BoolVar(&withTLS, "tls", false, "encrypt the shuffle")
	return cmd
}

func compareShuffles(ctx context.Context, nodes contenders, withTLS bool) error {
	options := hadoopAtItsBest(map[string]string{
		"yarn.nodemanager.aux-services":     "mapreduce_shuffle",
		"mapreduce.shuffle.manage.os.cache": "false", // or Hadoop would drop what the next round reads
		"mapreduce.shuffle.ssl.enabled":     fmt.Sprint(withTLS),
	})
	options.TLS = withTLS
	result := newComparison()
	if err := withLab(options, func(l *lab.Lab) error {
		return nodes.onEachNode(ctx, l, func() error { return writeMapOutputs(outputsIn(l)) }, func(node lab.Daemon) error {
			return measureShuffle(ctx, l, node, withTLS, result)
		})
	}); err != nil {
		return err
	}
	return result.report(fmt.Sprintf("MB/s to %d fetchers, with --tls=%t", fetchers, withTLS))
}

func outputsIn(l *lab.Lab) string { return filepath.Join(l.Dir(), "output") }

// measureShuffle has a container leave the outputs on the node, and fetches them.
func measureShuffle(ctx context.Context, l *lab.Lab, node lab.Daemon, withTLS bool, result *comparison) error {
	// A reducer opens a connection for each request, unless the cluster has keep-alive.
	r := reducers{transport: l.Transport(), scheme: "http"}
	if withTLS {
		r.scheme = "https"
		r.transport.TLSClientConfig.MaxVersion = tls.VersionTLS12 // as Hadoop's reducers have by default
	}
	return withMaster(ctx, l, 0, func(m *master) error {
		answer := m.ask("shuffle", jobSecret, "cp -r "+outputsIn(l)+" .. && sync -f .")
		if answer == nil {
			return nil
		}
		r.job, r.port = fmt.Sprintf("job_%.0f_%04.0f", answer[0], answer[1]), int(answer[2])
		for _, c := range shuffleCases {
			rates, err := r.measure(ctx, c)
			if err != nil {
				return err
			}
			result.add(node, metric{name: c.name, target: 1, isRate: true}, rates...)
		}
		return nil
	})
}
