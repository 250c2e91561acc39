package jobs

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"bobbin/scenarios/internal/lab"
	"bobbin/scenarios/internal/probe"
)

// secondSpark is the name of a service whose class is relocated.
const secondSpark = "spark4_shuffle"

// sparkServices returns the settings of a node with two of Spark's services. The second one demands a secret.
func (c *cluster) sparkServices(t *testing.T, firstPort, secondPort string) []string {
	t.Helper()
	const services, site = "yarn.nodemanager.aux-services", `<configuration>
		<property><name>spark.shuffle.service.port</name><value>%s</value></property>
		<property><name>spark.authenticate</name><value>%t</value></property></configuration>`
	settings := []string{
		services + "=" + c.Setting(services) + ",spark_shuffle," + secondSpark,
		services + ".spark_shuffle.class=org.apache.spark.network.yarn.YarnShuffleService",
		services + "." + secondSpark + ".class=org.apache.spark.network.yarn.v4.YarnShuffleService",
	}
	for name, port := range map[string]string{"spark_shuffle": firstPort, secondSpark: secondPort} {
		dir := probe.OpenDir(t, c.Dir())
		must(t, os.WriteFile(dir+"/spark-shuffle-site.xml", fmt.Appendf(nil, site, port, name == secondSpark), 0o644))
		settings = append(settings, services+"."+name+".classpath=/no/such.jar:"+dir, "yarn.nodemanager.admin-env.PORT_OF_"+name+"="+port)
	}
	return settings
}

// sparkSubmit starts a job of Alice's with small executors. They find Spark where the client does.
func (c *cluster) sparkSubmit(t *testing.T, settings []string, args ...string) *client {
	t.Helper()
	spark, err := lab.InstallSpark()
	must(t, err)
	flags := []string{"--master", "yarn", "--deploy-mode", "cluster"}
	for _, setting := range append([]string{
		"spark.yarn.jars=local:" + spark.ClassPath(), "spark.pyspark.python=" + spark.Python, "spark.yarn.maxAppAttempts=1",
		"spark.ui.enabled=false", "spark.yarn.report.interval=200ms", "spark.yarn.scheduler.heartbeat.interval-ms=200",
		"spark.yarn.appMasterEnv.SPARK_LOCAL_IP=127.0.0.1", "spark.executorEnv.SPARK_LOCAL_IP=127.0.0.1",
		"spark.shuffle.readHostLocalDisk=false", // for two nodes that share a host name, and not their disks
		// A node has room for the driver and an executor, and not for two executors.
		"spark.driver.memory=480m", "spark.executor.memory=480m", "spark.driver.memoryOverhead=192m", "spark.executor.memoryOverhead=240m",
	}, settings...) {
		flags = append(flags, "--conf", setting)
	}
	env, err := c.EnvAs(t.Context(), "alice")
	must(t, err)
	cmd := exec.CommandContext(t.Context(), spark.Home+"/bin/spark-submit", append(flags, args...)...)
	cmd.Env = env
	cmd.Env = append(cmd.Env, "SPARK_HOME="+spark.Home, "SPARK_LOCAL_IP=127.0.0.1", "SPARK_SUBMIT_OPTS="+strings.Join(c.JVMFlags(), " "))
	job := launch(t, cmd)
	c.showLogsOnFailure(t, job)
	return job
}

// elasticJob is a form of testdata/elastic.py.
type elasticJob struct {
	service  string
	settings []string
	// readers is how many executors read at once.
	rows, readers int
	// meanwhile, unless nil, is called when the executors that wrote have gone, and no other has been asked for.
	meanwhile func(*testing.T)
}

var withAES = []string{"spark.authenticate=true", "spark.network.crypto.enabled=true", "spark.network.crypto.saslFallback=false", "spark.io.encryption.enabled=true"}

func (c *cluster) shufflesWithoutExecutors(t *testing.T) {
	c.runElastic(t, elasticJob{service: secondSpark, settings: withAES, rows: 10_000, readers: 1, meanwhile: c.killAndRestartNodes})
}

// runElastic requires each node to hold a map's output, and new executors to read every row with no second run of any task.
func (c *cluster) runElastic(t *testing.T, e elasticJob) {
	t.Helper()
	g := c.newGate(t)
	defer g.open(t) // or a job that has failed its test would keep its room
	job := c.sparkSubmit(t, append([]string{
		"spark.shuffle.service.enabled=true", "spark.shuffle.service.name=" + e.service,
		"spark.hadoop.spark.shuffle.service.port=${env.PORT_OF_" + e.service + ":-1}", // nodes on one address cannot have one port
		"spark.dynamicAllocation.enabled=true", "spark.dynamicAllocation.initialExecutors=2", "spark.dynamicAllocation.maxExecutors=2",
		"spark.dynamicAllocation.executorIdleTimeout=1s", "spark.dynamicAllocation.shuffleTracking.enabled=false",
		"spark.scheduler.minRegisteredResourcesRatio=0", "spark.locality.wait=0", "spark.task.maxFailures=1", "spark.stage.maxConsecutiveAttempts=1",
	}, e.settings...), "testdata/elastic.py", g.dir+"/gate.sh", fmt.Sprint(e.rows), fmt.Sprint(e.readers))
	for _, pattern := range []string{"container_*", "blockmgr-*", "blockmgr-*/*/shuffle_*.data"} { // each wait has its own patience
		for _, n := range c.nodes {
			c.await(t, fmt.Sprint(pattern, " on ", n.daemon), func() bool {
				job.wantRunning()
				found, _ := filepath.Glob(n.plot.Dir + "/local?/usercache/alice/appcache/" + job.app() + "/" + pattern)
				return job.app() != "" && len(found) > 0
			})
		}
	}
	driver, on := c.awaitHeld(t, job)
	c.await(t, "the ResourceManager to count only the driver", func() bool {
		var answer struct {
			App struct{ RunningContainers int }
		}
		_, body := c.page(t, "yarn", c.ResourceManagerURL()+"/ws/v1/cluster/apps/"+job.app())
		must(t, json.Unmarshal([]byte(body), &answer))
		return answer.App.RunningContainers == 1
	})
	stdout, err := os.Open(filepath.Join(on.plot.Dir, "logs", job.app(), driver, "stdout")) // which outlasts the upload of the logs
	must(t, err)
	defer stdout.Close()
	if e.meanwhile != nil {
		e.meanwhile(t)
	}
	g.open(t)
	c.finish(t, job)
	printed, err := io.ReadAll(stdout)
	must(t, err)
	wantPhrases(t, string(printed), fmt.Sprintf("%d rows sum to %d, and 2 maps have run\n", e.rows, e.rows*(e.rows-1)/2))
	c.awaitFreePools(t)
}
