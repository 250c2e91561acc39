package linux

import (
	"os"
	"strings"
	"testing"

	"bobbin/adapters/linux/internal/linuxtest"
	"bobbin/domain"
)

func TestScratchSpaceIsWritableAndEachContainersOwn(t *testing.T) {
	t.Parallel()
	made := func(r *rig, mode os.FileMode) string {
		dir := outside(r.t)
		must(r.t, os.Chmod(dir, mode))
		return dir
	}
	for name, place := range map[string]func(*rig) string{
		"open to all":               func(r *rig) string { return made(r, os.ModeSticky|0o777) },
		"closed":                    func(r *rig) string { return made(r, 0o700) },
		"missing":                   func(r *rig) string { return outside(r.t) + "/mnt/tmp" },
		"behind a closed directory": func(r *rig) string { return closed(r.t) + "/tmp" },
		"in /tmp":                   func(r *rig) string { return linuxtest.OpenDirIn(r.t, "/tmp") },
		"by name, in an open place": func(r *rig) string { return made(r, 0o777) + "/hadoop-" + Submitter },
		"by name, in no place":      func(r *rig) string { return outside(r.t) + "/tmp/" + Submitter + "/s3a" },
		"through a link": func(r *rig) string {
			link := outside(r.t) + "/link"
			must(r.t, os.Symlink(outside(r.t), link))
			return link
		},
		"around the node's directories": func(r *rig) string {
			dir := outside(r.t)
			r.placeDisks(dir)
			return dir
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := pooledRig(t, func(r *rig) { r.config.ScratchDirs = []string{place(r)} })
			for _, tenant := range []domain.Tenant{r.alice, r.bob, r.alice} {
				dir := strings.ReplaceAll(r.config.ScratchDirs[0], Submitter, tenant.User)
				r.run(tenant, "mkdir -p "+dir+"; mkdir "+dir+"/blocks; touch "+dir+"/blocks/1 tmp/1")
				equal(t, "it shows on the host", exists(dir+"/blocks"), false)
			}
		})
	}
}

func TestScratchSpaceHidesNothingThatJobsNeed(t *testing.T) {
	t.Parallel()
	var warnings []string
	data, homes := outside(t), outside(t)
	must(t, os.Mkdir(data+"/hadoop", 0o755))
	r := pooledRig(t, func(r *rig) {
		r.config.ScratchDirs = []string{data, "/", r.shared, homes + "/" + Submitter + "/tmp"}
		r.config.Environment.Variables["HADOOP_HOME"] = data + "/hadoop"
		r.config.Warn = func(text string) { warnings = append(warnings, text) }
	})
	r.run(r.alice, "test -d "+data+"/hadoop; touch "+r.shared+"/kept")
	equal(t, "a writable path keeps its files", exists(r.shared+"/kept"), true)
	equal(t, "a home was made", exists(homes+"/alice"), false)
	equal(t, "the warnings", strings.Count(lines(warnings...), "an empty one would hide"), 2)
}
