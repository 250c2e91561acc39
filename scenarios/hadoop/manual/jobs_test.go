//go:build manual

package manual

import (
	"fmt"
	"strings"

	"bobbin/scenarios/internal/imagelab"
	"bobbin/scenarios/internal/lab"
	"bobbin/scenarios/internal/probe"
)

func shuffles(r *reader) {
	r.follow("", "Estimated value of Pi")
	r.follow("Tez")
	r.restart()
	r.shell(": </dev/tcp/localhost/13563")
}

func shufflesForSpark(r *reader) {
	spark, err := lab.InstallSpark()
	must(r.t, err)
	r.write("/usr/local/bin/spark-submit", fmt.Sprintf("#!/bin/sh\nexport SPARK_HOME=%s SPARK_CONF_DIR=/etc/spark HADOOP_CONF_DIR=/etc/hadoop/conf SPARK_LOCAL_IP=127.0.0.1\n"+
		"PYSPARK_PYTHON=%s exec $SPARK_HOME/bin/spark-submit --conf 'spark.yarn.jars=local:%s' \"$@\"\n", spark.Home, spark.Python, spark.ClassPath()))
	r.paste("", "yarn-site.xml")
	r.save("", "/etc/spark/spark-defaults.conf")
	r.follow("Check it", "\n10 groups\n")

	r.paste("Several services", "yarn-site.xml")
	r.save("Several services", "/etc/spark4/shuffle/spark-shuffle-site.xml")
	r.shell("keytool -genkeypair -keyalg EC -dname CN=localhost -keystore /etc/security/node.p12 -storepass PASSWORD")
	r.follow("Encryption")
	r.restart()
	for _, port := range []string{"7337", "7447"} {
		wantPhrases(r.t, r.shell("openssl s_client -connect localhost:"+port+" </dev/null"), "CN = localhost")
	}
}

func hostsServices(r *reader) {
	r.follow("Java services")
	r.shell("bobbin config check" + conf)
	r.follow("The timeline service")
	r.shell("bobbin config check" + conf)
}

func servesFrameworks(r *reader) {
	r.follow("MapReduce, Streaming and DistCp")
	r.restart()
	for _, heading := range []string{"Tez", "Flink", "YARN Services"} {
		r.leave(heading, "the task frameworks installs and runs it")
	}
}

func runsImages(r *reader) {
	image := imagelab.New(r.t, imagelab.Config{}, imagelab.Layer(r.t, append(imagelab.Base(r.t), imagelab.Entry{Name: "etc/os-release", Content: "NAME=Example\n"})...))
	registry := imagelab.StartRegistry(r.t)
	name := registry.Push(r.t, "open/python:3.12", image)
	r.substitute("registry.example.com/team/python:3.12", name, "registry.example.com", registry.Host)
	r.shell("tar -cf saved.tar -C " + image.WriteLayout(r.t, probe.OpenDir(r.t, r.lab.Dir())) + " .; touch /etc/krb5.conf")
	r.follow("", "NAME=Example\nNAME=Example\n")
	r.paste("On a cluster", "yarn-site.xml")
	r.save("On a cluster", "/etc/hadoop/conf/container-executor.cfg")
	wantPhrases(r.t, r.outputOf(appID.FindString(r.follow("Check it", "sha256:"))), "NAME=Example")
	r.leave("What a job asks for", "the task images runs Spark in an image")
}

func leasesGPUs(r *reader) {
	gpus := probe.NewGPUs(r.t, 2)
	r.write("/usr/bin/nvidia-smi", "#!/bin/bash\nif [ $1 = -L ]; then "+gpus.Try()+"exit; fi\n"+read(r.t, gpus.Tool))
	major := gpus.Settings()[1]
	r.set(major)
	r.substitute("bobbin run", "bobbin run -D"+major)
	r.follow("", "GPUs: open no")
	r.paste("On a cluster", "yarn-site.xml")
	r.paste("On a cluster", "resource-types.xml")
	if seen := r.outputOf(appID.FindString(r.follow("Check it"))); strings.Count(seen, " open") != 1 || strings.Count(seen, " no") != 1 {
		r.t.Errorf("the job has %s", seen)
	}
	r.follow("Looking at them", "totalGpuDevices")
	r.leave("Inside images", "it needs NVIDIA's toolkit and driver")
}
