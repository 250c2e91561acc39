package swarm

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"bobbin/sim/internal/fault"
)

// Kinds lists every kind of step that a writer has.
var Kinds = []Kind{
	{Name: "start", Write: (*Writer).start, weight: 24, vital: true},
	{Name: "wait", Write: (*Writer).wait, weight: 24, vital: true},
	{Name: "app", Write: (*Writer).app, weight: 4, vital: true},
	{Name: "finish", Write: (*Writer).finish, weight: 4, vital: true},
	{Name: "bind", Write: (*Writer).bind, weight: 8, vital: true},
	{Name: "keeper", Write: (*Writer).troubleKeeper, weight: 4},
	{Name: "job", Write: (*Writer).job, weight: 1},

	{Name: "stop", Write: about("stop %s"), weight: 6},
	{Name: "preempt", Write: about("preempt %s"), weight: 3},
	{Name: "status", Write: about("status %s"), weight: 3},
	{Name: "start-again", Write: about("start-again %s"), weight: 3},
	{Name: "signal", Write: about("signal %s KILL", "signal %s TERM", "signal %s QUIT", "signal %s KILL via-rm", "signal %s TERM via-rm"), weight: 3},
	{Name: "enrol", Write: about("enrol %s"), weight: 4},
	{Name: "update", Write: (*Writer).update, weight: 4},
	{Name: "revise", Write: (*Writer).revise, weight: 10},
	{Name: "crash-in-a-change", Write: (*Writer).crashInAChange, weight: 1},
	{Name: "kill-shell", Write: about("kill-shell %s"), weight: 1},

	{Name: "fail", Write: errorRule("fail"), weight: 4},
	{Name: "interrupt", Write: errorRule("interrupt"), weight: 3},
	{Name: "lose", Write: errorRule("lose"), weight: 3},
	{Name: "lose-heartbeat", Write: onNode("lose heartbeat", "lose heartbeat times=2", "fail heartbeat"), weight: 3},
	{Name: "remote-store", Write: onNode("fail aggregate-logs times=6", "hang aggregate-logs for=5s", "lose aggregate-logs", "interrupt aggregate-logs"), weight: 2},
	{Name: "hang", Write: slowRule("hang"), weight: 4},
	{Name: "delay", Write: slowRule("delay"), weight: 4},
	{Name: "double", Write: onNode("double start", "double stop", "double heartbeat", "double register"), weight: 2},

	{Name: "crash-node", Write: crash("node"), weight: 2},
	{Name: "crash-warden", Write: crash("warden"), weight: 1},
	{Name: "crash-both", Write: crash("both"), weight: 1},
	{Name: "crash-power", Write: crash("power"), weight: 1},
	{Name: "shutdown", Write: func(w *Writer) string { return "shutdown" + w.on() + w.down() }, weight: 1},
	{Name: "reconfigure", Write: (*Writer).reconfigure, weight: 1},
	{Name: "jump", Write: onNode("jump 3s", "jump -3s", "jump 30s", "jump -30s"), weight: 1},
	{Name: "disk", Write: (*Writer).disk, weight: 1},
	{Name: "ail", Write: onNode("break-warden", "starve for=1s", "starve for=30s", `script health says="ERROR no network"`, "script health", "script partition says=NODE_PARTITION:gpu", "use-disk 1 95", "use-disk 1 85"), weight: 1},
	{Name: "vanish", Write: func(w *Writer) string { return "vanish " + pick(w, w.files...) + w.on() }, weight: 1},
	{Name: "images", Write: (*Writer).troubleImages, weight: 2},
	{Name: "tags", Write: onNode("tags groups=ingest:2,staff:3", "tags users=alice:4 groups=staff:2 default=5", "tags default=6", "tags broken"), weight: 2},
	{Name: "squat", Write: onNode("squat uid1", "squat uid2", "squat uid3"), weight: 1},
	{Name: "gpus", Write: (*Writer).troubleGPUs, weight: 2},
	{Name: "litter", Write: onNode("litter uid1", "litter uid2", "litter uid3"), weight: 1},
	{Name: "lose-store", Write: func(w *Writer) string { return w.sometimes(3, "lose-store"+w.on()) }, weight: 1},
	{Name: "failover", Write: func(w *Writer) string { return "failover" + w.down() }, weight: 1},
	{Name: "decommission", Write: func(w *Writer) string { return w.sometimes(3, "decommission"+w.on()) }, weight: 1},
	// These count only from the next start, so alone they seldom meet the work that they could harm.
	{Name: "reconfigure-and-restart", Write: restartAfter((*Writer).reconfigure), weight: 1},
	{Name: "lose-store-and-restart", Write: restartAfter(onNode("lose-store")), weight: 1},
	{Name: "come-back", Write: (*Writer).comeBack, weight: 1},
	{Name: "crowd-the-store", Write: (*Writer).crowdTheStore, weight: 2, vital: true},
	{Name: "return-full", Write: (*Writer).returnFull, weight: 1},
	{Name: "replay-a-token", Write: (*Writer).replayToken, weight: 1},
	{Name: "heal", Write: func(*Writer) string { return "heal" }, weight: 2, vital: true},
}

// Some submitters are named like pool accounts, or like uids, on purpose.
var users = []string{"alice", "user1", "bob", "user2", "1"}

func (w *Writer) user() string { return users[w.random.IntN(w.users)] }

func (w *Writer) on() string {
	if w.nodes == 1 {
		return ""
	}
	return " on=n" + strconv.Itoa(1+w.random.IntN(w.nodes))
}

func (w *Writer) down() string {
	if w.unhurried && w.sometimes(4, "long") != "" { // for tokens to expire, and the ResourceManager to give the node up
		return " down=12m"
	}
	return pick(w, "", " down=10ms", " down=100ms", " down=5s")
}

func (w *Writer) wait() string {
	if w.unhurried && w.sometimes(12, "long") != "" {
		return "wait " + pick(w, "40s", "40s", "3m", "13m")
	}
	return "wait " + pick(w, "1s", "1ms", "3ms", "8ms", "20ms", "60ms", "250ms", "500ms", "2s")
}

func (w *Writer) app() string {
	w.allApps++
	name := "a" + strconv.Itoa(w.allApps)
	w.apps = append(w.apps, name)
	return "app " + name + " user=" + w.user() + w.sometimes(2, " rolls") + w.sometimes(4, " tokens=expire", " tokens=replaced")
}

func (w *Writer) finish() string {
	if len(w.apps) == 0 {
		return ""
	}
	at := w.random.IntN(len(w.apps))
	name := w.apps[at]
	w.apps = slices.Delete(w.apps, at, at+1)
	if len(w.apps)%3 == 1 { // now and then
		return "late-log " + name + "\nfinish " + name
	}
	return "finish " + name
}

func (w *Writer) start() string {
	if len(w.apps) == 0 {
		return w.app()
	}
	app := pick(w, w.apps...)
	if w.sometimes(10, "late") != "" { // perhaps for one that has finished
		app = "a" + strconv.Itoa(1+w.random.IntN(w.allApps))
	}
	return w.startOf(app, w.on())
}

func (w *Writer) bareStart(app, on string) string {
	w.containers++
	return "start c" + strconv.Itoa(w.containers) + " app=" + app + on
}

func (w *Writer) startOf(app, on string) string {
	return w.bareStart(app, on) + w.needs() +
		pick(w, "", " runs=1ms", " runs=20ms", " runs=300ms", " runs=1s", " runs=4s") + w.quirks() +
		w.terms() + w.sometimes(60, " expired", " docker") + w.sometimes(4, " shuffles", " enrols") + w.image()
}

func (w *Writer) job() string {
	w.jobs++
	return fmt.Sprintf("job j%d user=%s tasks=%d runs=%s%s%s", w.jobs, w.user(), 1+w.random.IntN(4), pick(w, "100ms", "2s"), w.needs(), w.quirks())
}

func (w *Writer) quirks() string {
	return w.sometimes(4, " exit=1", " exit=7") + w.sometimes(5, " ignores-term") + w.sometimes(5, " lingers", " lingers saves=100ms", " lingers saves=5s") +
		w.sometimes(10, " resists=500ms", " resists=5s") + w.sometimes(10, " writes=2M") + w.sometimes(25, " fills=20M", " fills=20M shares") +
		w.sometimes(8, " uses=900M", " uses=1500M", " uses=3G")
}

func (w *Writer) needs() string {
	files := make([]string, 0, 3)
	for range pick(w, 0, 1, 1, 2, 3) {
		files = append(files, pick(w, w.files...))
	}
	var options string
	if len(files) > 0 {
		options = " needs=" + strings.Join(files, ",")
	}
	if w.uploads {
		options += w.sometimes(2, " uploads="+pick(w, w.files...))
	}
	return options
}

// about writes a step about one of the latest containers, which are the likeliest to be in mid-change.
func about(formats ...string) func(*Writer) string {
	return func(w *Writer) string {
		if w.containers == 0 {
			return ""
		}
		back := w.random.IntN(min(w.containers, pick(w, 1, 3, 20)))
		return strings.Replace(pick(w, formats...), "%s", "c"+strconv.Itoa(w.containers-back), 1)
	}
}

func onNode(steps ...string) func(*Writer) string {
	return func(w *Writer) string { return pick(w, steps...) + w.on() }
}

func (w *Writer) op() string { return pick(w, fault.OpNames...) }

func (w *Writer) skip() string { return w.sometimes(3, " skip=1", " skip=2", " skip=5") }

func errorRule(verb string) func(*Writer) string {
	return func(w *Writer) string {
		return verb + " " + w.op() + w.on() + w.skip() + pick(w, "", "", " times=2", " times=4", " times=8")
	}
}

func slowRule(verb string) func(*Writer) string {
	return func(w *Writer) string {
		return verb + " " + w.op() + w.on() + w.skip() + pick(w, " for=1s", " for=30ms", " for=300ms", " for=5s", " for=40s")
	}
}

func crash(victim string) func(*Writer) string {
	return func(w *Writer) string {
		step := "crash " + victim + w.on() + w.down()
		if moment := pick(w, "", " before=", " during=", " after="); moment != "" {
			step += moment + pick(w, w.op(), w.op(), "commit") + w.skip()
		}
		return step
	}
}

// restartAfter gives the node's next life some work, which may be cut short too.
func restartAfter(change func(*Writer) string) func(*Writer) string {
	return func(w *Writer) string {
		if w.sometimes(2, "restart") == "" {
			return ""
		}
		return strings.Join([]string{change(w), pick(w, "shutdown", "crash node") + w.on(), "wait 2s", w.start(), w.wait()}, "\n") +
			w.sometimes(2, "\ncrash power"+w.on())
	}
}

func (w *Writer) reconfigure() string {
	return "reconfigure" + w.on() + pick(w, " pool=1", " pool=2", " pool=3", " pool=0", " recovery=off", " recovery=on", " delete-delay=0s", " delete-delay=1s",
		" shared-cache=off", " upload-non-public=off", " tagging=on", " tagging=off", " aggregation=on", " aggregation=off")
}

func (w *Writer) disk() string {
	return fmt.Sprintf("%s %d%s%s", pick(w, "fill-disk", "break-disk", "hang-disk"), 1+w.random.IntN(w.disks), w.on(), w.sometimes(2, " for=20ms", " for=1s", " for=15s"))
}
