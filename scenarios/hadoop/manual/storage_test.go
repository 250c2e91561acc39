//go:build manual

package manual

import "bobbin/scenarios/internal/lab"

// runAggregatedJob returns once the node has saved the logs at a place.
func (w *worker) runAggregatedJob(place string) string {
	w.t.Helper()
	app := w.runJob("echo from the job")
	w.await("bobbin explain " + app + conf + " | grep 'Saved.*" + place + "'")
	return app
}

func aggregates(r *reader) {
	r.follow("")
	r.restart()
	r.naming(r.runJob("true"))
	r.follow("After a fault")

	r.paste("Aggregation", "yarn-site.xml")
	r.run("Aggregation")
	r.naming(r.runAggregatedJob("bucket-logs-tfile"))
	r.run("Aggregation", "LogAggregationType: AGGREGATED", "\nfrom the job\n")

	r.follow("Formats")
	r.follow("Where they go")
	r.restart()
	wantPhrases(r.t, r.shell("yarn logs -applicationId "+r.runAggregatedJob("bucket-logs-ifile")), "\nfrom the job\n")
}

func usesStores(r *reader) {
	store := lab.StartObjectStore(r.t)
	store.NewBucket(r.t, "example-logs")
	r.substitute("https://store.example.com:9000", "http://"+store.Address, ">ID<", ">"+lab.StoreAccessKey+"<", ">SECRET<", ">"+lab.StoreSecretKey+"<")
	r.follow("")
	r.paste("S3", "core-site.xml")
	r.restart()
	wantPhrases(r.t, r.outputOf(r.runAggregatedJob("s3a://example-logs/yarn")), "from the job")

	// The clouds are out of reach, so their settings are only read.
	r.follow("What jobs may download")
	r.write("/etc/bobbin/google.json", `{"type": "authorized_user", "client_id": "id", "client_secret": "secret", "refresh_token": "token"}`)
	r.paste("Google Cloud Storage", "core-site.xml")
	r.shell("bobbin config check" + conf + " -D" + nm + "remote-app-log-dir=gs://example/logs")
	r.substitute(">KEY<", ">a2V5<")
	for range 2 {
		r.shell("cp /etc/hadoop/conf/core-site.xml .")
		r.paste("Azure Storage", "core-site.xml")
		r.shell("bobbin config check" + conf + " -D" + nm + "remote-app-log-dir=abfss://logs@example.dfs.core.windows.net/yarn; cp core-site.xml /etc/hadoop/conf")
	}
}
