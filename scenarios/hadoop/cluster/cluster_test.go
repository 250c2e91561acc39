package cluster

import (
	"os"
	"strings"
	"testing"

	"bobbin/scenarios/internal/lab"
	"bobbin/scenarios/internal/probe"
)

// cluster is Hadoop without a node.
type cluster struct {
	*lab.Lab
	binary string
	client *client
}

// Hadoop takes long to start, so the scenarios share it. Each has a new node, and runs alone.
func TestCluster(t *testing.T) {
	probe.NeedRoot(t)
	c := &cluster{Lab: lab.ForTest(t, lab.Options{LogLevel: "WARN", Settings: map[string]string{
		"yarn.resourcemanager.nodemanagers.heartbeat-interval-ms": "100",
		"hadoop.user.group.static.mapping.overrides":              "alice=team",
	}}, lab.NameNode, lab.DataNode, lab.ResourceManager)}
	c.client = startClient(t, c.Lab)
	var err error
	c.binary, err = lab.BuildBobbin(c.Dir())
	must(t, err)
	must(t, c.MakeHome("alice"))

	t.Run("the ResourceManager shows the node", c.showsTheNode)
	t.Run("DistributedShell runs as a pool user", c.distributedShellAsPoolUser)
	t.Run("DistributedShell runs without a pool", c.distributedShellWithoutPool)
	t.Run("DistributedShell runs in an image in both modes, and outlives the node", c.distributedShellInImages)
	t.Run("a private image is only for those whom its registry accepts", c.guardsPrivateImages)
	t.Run("a container in an image is run again, and its output is shuffled", c.shufflesAndRetriesInImages)
	t.Run("images come from runC's store, and run without a pool", c.runsStoredImages)
	t.Run("yarn logs reads a running container's logs", c.servesLogs)
	t.Run("containers of one account are told apart by the web server", c.keepsLogsApartInOneAccount)
	t.Run("the ResourceManager's links land on the pages", c.linksToThePages)
	t.Run("the status routes and /jmx answer as Hadoop's do", c.answersLikeHadoop)
	t.Run("MapReduce shuffles over TLS with JKS", c.shufflesOverTLS("jks"))
	t.Run("a Java service is told what is live, also after its crash", c.hostsJavaServices)
	t.Run("Spark's shuffle takes and serves only what is an application's own", c.guardsSparksBlocks)
	if os.Getenv("BOBBIN_LONG") != "" {
		t.Run("passwords come from Hadoop's credential stores", c.takesPasswordsFromProviders)
		t.Run("a Java service that hangs is replaced", c.replacesAHungJVM)
		t.Run("MapReduce shuffles over TLS with PKCS12", c.shufflesOverTLS("pkcs12"))
		t.Run("MapReduce shuffles in the clear", c.shuffles)
		t.Run("logs are guarded by SPNEGO over HTTPS", c.guardsLogsByKerberos)
		t.Run("the pages show 1,000 containers", c.showsAThousand)
	}
	t.Run("resources are localized for pool users", c.localizesForPoolUsers)
	t.Run("resources are localized without a pool", c.localizesWithoutPool)
	t.Run("a submitter's cache outlives the lease", c.keepsASubmittersCache)
	t.Run("a public resource is fetched once", c.sharesPublicResources)
	t.Run("a full disk fails only those who need the room", c.survivesFullDisk)
	t.Run("what was on a dead disk is fetched again", c.fetchesAgainWhenADiskDies)
	t.Run("staging outlives a restart, and ends with its application", c.keepsStagingAcrossARestart)
	t.Run("a SharedCacheManager that is down fails no container", c.runsWithoutSharedCacheManager)
	t.Run("the shared cache", c.withSharedCacheManager)
	t.Run("the environment is Hadoop's", c.setsTheEnvironment)
	t.Run("exit codes come with diagnostics", c.reportsExits)
	t.Run("one step tells why containers failed, after aggregation and a restart", c.tellsWhyContainersFailed)
	t.Run("memory is limited and reported", c.limitsAndReportsMemory)
	t.Run("a container is stopped", c.stopsContainers)
	t.Run("signals arrive by both routes", c.deliversSignals)
	t.Run("containers end with their application", c.endsContainersWithTheirApplication)
	t.Run("a bad resource fails only its container", c.isolatesBadResources)
	t.Run("a bad call fails alone", c.isolatesBadCalls)
	t.Run("a crowd of strangers keeps nobody out", c.worksInACrowd)
	t.Run("SIGTERM unregisters the node", c.unregistersOnSIGTERM)
	t.Run("with recovery a container outlives the node", c.recoversContainers)
	t.Run("a restarted node answers before it has registered", c.answersWithoutManager)
	t.Run("a pending kill is finished after a restart", c.finishesPendingKill)
	t.Run("a reused pid is neither signalled nor waited for", c.sparesReusedPIDs)
	t.Run("a pending deletion is finished after a restart", c.finishesPendingDeletion)
	t.Run("a shrunken pool honours old leases", c.honoursLeasesOutsideThePool)
	t.Run("containers outlive an upgrade in place", c.upgradesInPlace)
	if release := os.Getenv("BOBBIN_RELEASE"); release != "" {
		t.Run("a release's containers carry on in a pool", c.upgradesFrom(release, strings.Replace(withoutPool, "false", "true", 1)))
		t.Run("a release's containers carry on without a pool", c.upgradesFrom(release, withoutPool))
	}
	t.Run("the node's name is canonical, and does not change under containers", c.keepsItsNameUnderContainers)
	t.Run("random kills lose nothing", c.survivesRandomKills)
	t.Run("without recovery a survivor is killed", c.killsSurvivors)
	c.declareGPUs(t)
	t.Run("the node rejoins a restarted ResourceManager", c.rejoinsAfterManagerRestart)
	t.Run("containers open exactly their own GPUs, also after a restart", c.leasesGPUs)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantPhrases(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("want the words %q in:\n%.3000s", phrase, text)
		}
	}
}
