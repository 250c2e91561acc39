package linux

import (
	"os"
	"testing"

	"bobbin/domain"
	"bobbin/ports"
)

func TestAnyNameWorksInTheNodesPaths(t *testing.T) {
	t.Parallel()
	for _, name := range []string{`CORP\jdoe`, "john doe", "o'brien_5c", "a$b", "WS01$", "a*(b);&", "józef@EXAMPLE.TEST"} {
		t.Run(name, func(t *testing.T) {
			r := pooledRig(t, func(r *rig) { r.alice.User = name })
			launch := r.request(r.alice, r.link("f", r.download(1, domain.Private, r.alice, r.write("f", "ok\n", 0o644))))
			equal(t, "the output", r.output(launch, &ports.LaunchContext{
				Commands: []string{"cat $PWD/f {{COPY}} > <LOG_DIR>/out && test -f $HADOOP_TOKEN_FILE_LOCATION && test -d ${LOCAL_DIRS#*,} && cat <LOG_DIR>/out"},
				Env:      map[string]string{"COPY": "{{PWD}}/f"},
			}), "ok\nok")
		})
	}
}

func TestADirectoryWithItsSubmittersOwnNameIsMigrated(t *testing.T) {
	t.Parallel()
	r := openRig(t, withoutPool, func(r *rig) { r.alice.User = `CORP\j_doe` })
	link := r.link("f", r.download(2, domain.Private, r.alice, r.write("f", "ok", 0o644)))
	must(t, os.Rename(r.path("local1/usercache/-CORP_5cj_5fdoe"), r.path("local1/usercache", r.alice.User)))
	r.open()
	survey, err := r.Survey(t.Context())
	must(t, err)
	if len(survey.Private) != 1 || survey.Private[0].Tenant.User != r.alice.User {
		t.Errorf("the survey finds %+v", survey.Private)
	}
	equal(t, "the cached file", r.run(r.alice, "cat f", link), "ok")
}
