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

	for _, job := range []struct {
		name string
		elasticJob
	}{
		{"with AES", elasticJob{service: secondSpark, settings: withAES}},
		{"with AES, across a kill", elasticJob{service: secondSpark, settings: withAES, meanwhile: c.killAndRestartNodes}},
		{"with SASL's privacy, and fetches to disk", elasticJob{service: "spark_shuffle", settings: []string{
			"spark.authenticate=true", "spark.authenticate.enableSaslEncryption=true", "spark.network.maxRemoteBlockSizeFetchToMem=1k",
		}}},
		{"in the clear, with pushes that nothing merges", elasticJob{service: "spark_shuffle", settings: []string{
			"spark.shuffle.push.enabled=true", "spark.shuffle.push.mergersMinStaticThreshold=1", "spark.shuffle.push.maxBlockSizeToPush=8m",
			"spark.serializer=org.apache.spark.serializer.KryoSerializer",
		}}},
	} {
		t.Run(job.name, func(t *testing.T) {
			job.rows, job.readers = 400_000, 2
			job.settings = append(slices.Clone(job.settings), "spark.shuffle.readHostLocalDisk=true")
			c.runElastic(t, job.elasticJob)
		})
	}
}
