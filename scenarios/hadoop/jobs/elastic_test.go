//go:build frameworks

package jobs

import (
	"slices"
	"testing"

	"bobbin/scenarios/internal/lab"
)

// The nodes have addresses of their own and the same ports, as real ones do. So executors read their neighbours' files themselves.
func TestSparksShuffle(t *testing.T) {
	const secondHost = "127.0.0.2"
	c := startMasters(t, production())
	services := c.sparkServices(t, c.SparePort(), c.SparePort())
	c.addNode(t, lab.Bobbin, c.StartBobbin, services...)
	c.addNode(t, lab.SecondBobbin, c.StartSecondBobbin, append(slices.Clone(services),
		"yarn.nodemanager.bind-host="+secondHost, "bobbin.node.name="+secondHost, "yarn.nodemanager.principal="+lab.Principal(lab.NodeService))...)
	must(t, c.AwaitNodes(t.Context(), len(c.nodes)))

	run := func(t *testing.T, job elasticJob) {
		job.rows, job.readers = 200_000, 2
		job.settings = append(slices.Clone(job.settings), "spark.shuffle.readHostLocalDisk=true")
		c.runElastic(t, job)
	}
	t.Run("with AES", func(t *testing.T) { run(t, elasticJob{service: secondSpark, settings: withAES}) })
	t.Run("with AES, across a kill", func(t *testing.T) {
		run(t, elasticJob{service: secondSpark, settings: withAES, meanwhile: c.killAndRestartNodes})
	})
	t.Run("with SASL's privacy, and fetches to disk", func(t *testing.T) {
		run(t, elasticJob{service: "spark_shuffle", settings: []string{
			"spark.authenticate=true", "spark.authenticate.enableSaslEncryption=true", "spark.network.maxRemoteBlockSizeFetchToMem=1k",
		}})
	})
	t.Run("in the clear, with pushes that nothing merges", func(t *testing.T) {
		run(t, elasticJob{service: "spark_shuffle", settings: []string{
			"spark.shuffle.push.enabled=true", "spark.shuffle.push.mergersMinStaticThreshold=1", "spark.shuffle.push.maxBlockSizeToPush=2m",
			"spark.serializer=org.apache.spark.serializer.KryoSerializer",
		}})
		wantPhrases(t, c.Log(lab.Bobbin)+c.Log(lab.SecondBobbin), "Cannot handle shuffle block merge")
	})
}
