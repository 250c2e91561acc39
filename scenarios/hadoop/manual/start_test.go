//go:build manual

package manual

import (
	"os/exec"
	"strings"
)

func installs(r *reader) {
	r.leave("The service", "each walk begins with it")
	r.run("A first job", "Application completed successfully")
	r.run("A first job", "healthy", "alice", "succeeded")

	goEnv, err := exec.Command("go", "env", "GOROOT", "GOMODCACHE", "GOCACHE").Output()
	must(r.t, err)
	paths := strings.Fields(string(goEnv))
	r.env = append(r.env, "GOMODCACHE="+paths[1], "GOCACHE="+paths[2])
	r.substitute("URL", "file://"+top, " go ", " "+paths[0]+"/bin/go ")
	r.follow("From source")
	r.shell("go/bin/bobbin version")
}

func runs(r *reader) {
	r.run("One command", "alice\n2141")
	r.write("count.py", "import sys; print(len(open(sys.argv[1]).read().split()), 'words')")
	r.shell("echo one two three > words.txt; python3 -m venv --without-pip env; tar -C env -czf env.tgz .")
	r.run("One command", "3 words")
	r.save("A workload", "workload.yaml")
	wantPhrases(r.t, r.shell("bobbin run -f workload.yaml"), "[count/2] 3 words.txt", "2 of 2 containers succeeded")
	r.follow("A node of a cluster")
	r.restart()
}
