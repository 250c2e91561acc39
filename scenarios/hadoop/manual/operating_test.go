//go:build manual

package manual

import (
	"os"
	"strings"
)

// naming puts an application's ids in the place of those in the examples.
func (r *reader) naming(app string) {
	number := strings.TrimLeft(app[strings.LastIndex(app, "_")+1:], "0")
	r.substitute("container_1767225600000_0007_01_000002", secondOf(app), "7_1_2", number+"_1_2",
		"application_1767225600000_0007", app, "application_1700000000000_0001", app)
}

// failJob returns the id of an application whose second container has failed.
func (w *worker) failJob() string {
	output, _ := w.try(w.job("echo no such table >&2; exit 3"))
	return appID.FindString(output)
}

func examines(r *reader) { r.follow("", "admits the node", "0 faults") }

func troubleshoots(r *reader) {
	r.naming(r.failJob())
	r.follow("", "0 faults", "healthy", "state=joined")
	r.follow("A container does not start", "exit code 3")
	r.follow("A container fails", "exit code 3", "no such table")
}

func explains(r *reader) {
	r.follow("What is remembered")
	r.set("yarn.log-aggregation-enable=true")
	r.restart()
	app := r.failJob()
	r.naming(app)
	r.await("bobbin explain " + app + conf + " | grep 'Saved.*/tmp/logs'")
	r.follow("Ask the node", "exit code 3", "no such table")
	r.run("The launch script and the listing", "export CONTAINER_ID=", "broken symlinks")
	r.follow("The launch script and the listing")
	r.restart()
	app, release := r.holdJob()
	r.naming(app)
	r.follow("Inside a running container", "launch_container.sh")
	release()
	r.await("test -L /data/?/yarn/nmKept/" + app + "/*/*_000001/AppMaster.jar -a -e /data/?/yarn/nmKept/" + app + "/*/*_000001/AppMaster.jar")
}

func monitors(r *reader) {
	r.naming(r.runJob("true"))
	r.follow("On the worker", "healthy", "succeeded")
	r.follow("Health", `"healthy": true`)
	cache, err := os.UserCacheDir()
	must(r.t, err)
	r.substitute("promtool", cache+"/hadoop-lab/prometheus/usr/bin/promtool")
	r.shell("cp /usr/share/doc/bobbin/docs/alerts.yml .")
	r.save("Prometheus", "prometheus.yml")
	r.run("Prometheus", "rules found", "bobbin_healthy 1")
	r.follow("Hadoop's routes", `"ContainersLaunched": 2`, "ContainersRunning")
}

func upgrades(r *reader) {
	_, release := r.holdJob()
	r.shell("cp " + top + "/bin/manual/1.0.1/* .")
	r.follow("Prepare")
	r.follow("Upgrade", "1.0.1", "alice")
	wantPhrases(r.t, r.shell("curl --silent worker1:8042/metrics"), `bobbin_build_info{version="1.0.1`)
	release()
}

func replacesADisk(r *reader) {
	r.set(nm + "disk-health-checker.interval-ms=200")
	r.follow("What a failed disk looks like")
	r.restart()
	r.runJob("true")
	r.shell("rm -r /data/2/yarn")
	r.await("bobbin status" + conf + " | grep 'The disk of /data/2/yarn has failed'")
	r.substitute("/dev/sdc1", "-t tmpfs -o mode=755,size=2g none")
	r.follow("Replace it")
	r.await("curl --silent worker1:8042/metrics | grep '/data/2/yarn.*sound.* 1'")
	r.follow("Check it", "/data/2/yarn")
	wantPhrases(r.t, r.outputOf(r.runJob("printenv LOCAL_DIRS")), "/data/2/yarn/")
}

func staysHealthy(r *reader) {
	r.write("/etc/hadoop/conf/health.sh", "#!/bin/sh\ncat /opt/fault\n")
	r.substitute("10240", "100") // of disks of 2 GiB
	for _, heading := range []string{"Health", "Disks", "Limits on logs", "What the node offers"} {
		r.follow(heading)
	}
	r.write("/opt/fault", "ERROR the fan")
	r.restart()
	r.await("bobbin status" + conf + " | grep 'ERROR the fan'")
	r.shell("rm /opt/fault")
	r.restart()
	r.follow("Draining a node")
	r.shell("! systemctl is-active bobbin")
}

func limits(r *reader) {
	r.follow("Disk space")
	r.restart()
}

func caches(r *reader) {
	r.follow("")
	r.restart()
}
