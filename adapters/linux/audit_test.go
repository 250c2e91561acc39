package linux

import (
	"fmt"
	"slices"
	"testing"

	"bobbin/adapters/linux/internal/linuxtest"
	"bobbin/domain"
)

func TestTheAuditLogSaysWhoHadAUid(t *testing.T) {
	t.Parallel()
	r := pooledRig(t)
	story := func() string {
		entries, err := ReadAudit(r.config.StateDir)
		must(t, err)
		var told []string
		for _, e := range slices.DeleteFunc(entries, func(e AuditEntry) bool { return e.UID != r.alice.UID || e.Time.IsZero() }) {
			told = append(told, fmt.Sprint(e.User, " ", e.Event))
		}
		return lines(told...)
	}
	must(t, r.claim(r.alice))
	launch := r.request(r.alice)
	r.output(launch, bash("touch stuck"))
	thaw := linuxtest.Freeze(t, workDir(launch)+"/stuck")
	refused(t, r.scrub(r.alice), "stuck")
	equal(t, "while the uid is not clean", story(), "alice claimed")

	thaw()
	r.open()
	must(t, r.scrub(r.alice))
	must(t, r.scrub(r.alice))
	must(t, r.claim(domain.Tenant{User: "carol", UID: r.alice.UID}))
	r.Close()
	equal(t, "with the node down", story(), lines("alice claimed", "alice released", "carol claimed"))
	equal(t, "the directory", ownership(t, r.path("state/audit")), "0:0 700")
}
