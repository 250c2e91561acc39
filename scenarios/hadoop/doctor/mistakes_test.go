package doctor

import (
	"fmt"
	"net"
	"os"
	"regexp"
	"strings"
	"testing"

	"bobbin/scenarios/internal/lab"
	"bobbin/scenarios/internal/probe"
)

const classPath = "yarn.application.classpath"

// mistake is made on a sound worker. make returns what carries out doctor's remedy.
type mistake struct {
	name, finding string
	make          func(w *worker) (mend func(finding))
}

// inShell makes a mistake that the remedy's own command must mend.
func inShell(script string, settings ...string) func(*worker) func(finding) {
	return func(w *worker) func(finding) {
		for _, setting := range settings {
			key, value, _ := strings.Cut(strings.NewReplacer("DIR", w.Dir, "CGROUP", w.Cgroup).Replace(setting), "=")
			w.settings[key] = value
		}
		w.shell(strings.ReplaceAll(script, "UID", fmt.Sprint(w.LastUID)))
		return w.runRemedy
	}
}

func (w *worker) runRemedy(f finding) {
	if f.Run == "" {
		w.t.Fatalf("%+v has no command", f)
	}
	w.shell(f.Run)
}

// told returns the last submatch of a pattern, which the finding must have.
func (w *worker) told(f finding, pattern string) string {
	w.t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(f.Text + "\n" + f.Remedy)
	if match == nil {
		w.t.Fatalf("%+v does not say %q", f, pattern)
	}
	return match[len(match)-1]
}

// miss sets a key wrongly. The remedy must name the key or its line, and is to put back what it was.
func (w *worker) miss(key, value string) func(finding) {
	former, wasSet := w.settings[key]
	w.settings[key] = value
	return func(f finding) {
		w.told(finding{Remedy: f.Remedy}, regexp.QuoteMeta(key)+`|yarn-site.xml:\d+`)
		if delete(w.settings, key); wasSet {
			w.settings[key] = former
		}
	}
}

func setting(key, value string) func(*worker) func(finding) {
	return func(w *worker) func(finding) { return w.miss(key, value) }
}

var mistakes = []mistake{
	{"a size with a unit", `fault: .*yarn-site.xml:\d+: \S+memory-mb = "8g"`, setting(nm+"resource.memory-mb", "8g")},
	{"only a runtime that Bobbin lacks is allowed", `fault: .*allowed-runtimes.*forbids`, func(w *worker) func(finding) {
		const key = nm + "runtime.linux.allowed-runtimes"
		w.settings[key] = "javasandbox"
		return func(f finding) { w.settings[key] += "," + w.told(f, `Add (\w+) to it`) }
	}},
	{"a Java service lacks its jar", `warning: .*lists acme, which needs .*the jar of com\.example\.Acme`, func(w *worker) func(finding) {
		w.settings[nm+"aux-services"] += ",acme"
		w.settings[nm+"aux-services.acme.class"] = "com.example.Acme"
		return func(f finding) {
			w.settings[nm+"aux-services"] = strings.ReplaceAll(w.settings[nm+"aux-services"], w.told(f, `remove (\w+)`), "")
		}
	}},
	{"recovery without a fixed port", `fault: .*\.address = .*needs a fixed port`, func(w *worker) func(finding) {
		w.settings[nm+"recovery.enabled"], w.settings["mapreduce.shuffle.port"] = "true", w.lab.SecondNodeSetting("mapreduce.shuffle.port")
		return func(finding) { w.settings[nm+"address"] = w.lab.SecondNodeSetting(nm + "address") }
	}},
	{"a misspelt key", `warning: .*there is no key`, func(w *worker) func(finding) {
		w.settings[nm+"log.retain-second"] = "60"
		return func(f finding) {
			delete(w.settings, w.told(f, `no key (\S+);`))
			w.settings[w.told(f, `did you mean (\S+)\?`)] = "60"
		}
	}},
	{"a broken site file", `fault: .*core-site.xml:2: malformed`, func(w *worker) func(finding) {
		w.shell(`printf '<configuration>\n<!-- R&D -- old -->\n</configuration>' > conf/core-site.xml`)
		return func(f finding) { w.shell("sed -i " + w.told(f, `:(\d+):`) + "d " + w.told(f, `^(\S+):\d`)) }
	}},
	{"too little memory for one container", `fault: the ResourceManager refuses`, func(w *worker) func(finding) {
		w.settings[nm+"resource.memory-mb"] = "8"
		return func(f finding) { w.settings[w.told(f, `Set (\S+)`)] = w.told(f, `at least (\d+)`) }
	}},
	{"no shuffle", `warning: .*no shuffle`, setting(nm+"aux-services", "")},
	{"a policy that Hadoop takes for NONE", `warning: .*silently reads \S+=REQUIRED as NONE`, func(w *worker) func(finding) {
		const key = "yarn.resourcemanager.application-https.policy"
		w.settings[key] = "REQUIRED"
		return func(f finding) { w.settings[key] = w.told(f, `[Ww]rite exactly (\w+)`) }
	}},
	{"no JAVA_HOME", `warning: .*no JAVA_HOME`, setting(nm+"env-whitelist", "PATH")},

	{"a class path whose variable containers do not get", `warning: .*classpath lacks jars, since containers get no SITE_JARS`, func(w *worker) func(finding) {
		w.shell("mkdir jars; touch jars/a.jar")
		w.wrapper, w.settings[classPath] = []string{"env", "SITE_JARS=" + w.path("jars")}, "$HADOOP_CONF_DIR,{{SITE_JARS}}/*,$PWD/*"
		return func(f finding) { w.settings[w.told(f, `to (\S+)\.$`)] = "JAVA_HOME," + w.told(f, `^[^\n]*\nAdd (\w+)`) }
	}},
	{"a class path without jars", `warning: yarn.application.classpath finds no jars in \S+/jars/\*, \S+$`, func(w *worker) func(finding) {
		w.shell("mkdir jars; touch jars/README")
		w.settings[classPath] = w.path("jars/*") + "," + w.path("jars/lib/*")
		return func(f finding) { w.shell("touch " + w.told(f, `no jars in (\S+)\*,`) + "a.jar") }
	}},
	{"jars that only root can read", `warning: mapreduce.application.classpath has jars that containers cannot read`, func(w *worker) func(finding) {
		w.shell("mkdir -m 700 jars; touch jars/a.jar")
		w.settings["mapreduce.application.classpath"], w.settings["yarn.app.mapreduce.am.env"] = "$MR/*", "A=1,MR="+w.path("jars")
		return func(f finding) { w.shell("chmod 755 " + w.told(f, `read, in (\S+)\*`)) }
	}},

	{"an old kernel", `fault: Linux 2.6\S+ is too old`, func(w *worker) func(finding) {
		w.wrapper = []string{"setarch", "--uname-2.6"}
		return func(f finding) {
			w.told(f, "Boot Linux 4.18")
			w.wrapper = nil
		}
	}},
	{"a processor cap without its controller", `fault: .*has no cpu controller`, func(w *worker) func(finding) {
		// The plot hands no controller down, and the hierarchies of v1 are taken away.
		w.shell("mkdir " + w.Cgroup + "/bare; findmnt -nlo TARGET -t cgroup | xargs -r umount")
		w.settings["bobbin.cgroup.root"] = w.Cgroup + "/bare"
		w.settings[nm+"resource.percentage-physical-cpu-limit"] = "50"
		return func(f finding) { w.settings[w.told(f, `Or set (\S+) to 100`)] = "100" }
	}},
	{"a file in a directory's place", `fault: the log directory .* is a file`, inShell("touch logs")},
	{"a read-only disk", `fault: the local directory .* read-only`, inShell("mount -t tmpfs -o ro,mode=755 none disk")},
	{"a noexec disk", `warning: the local directory .* noexec`, inShell("mount -t tmpfs -o noexec,mode=755 none disk")},
	{"a full disk", `fault: the local directory .* 100.0% of its space`, func(w *worker) func(finding) {
		w.shell("mount -t tmpfs -o size=1m,mode=755 none disk; head -c 1M /dev/zero > disk/big")
		return func(f finding) {
			w.told(f, "Make room")
			w.shell("rm disk/big")
		}
	}},
	{"a state directory of another account", `fault: the state directory .* must belong to uid 0`, inShell("mkdir -p state/bobbin; chown UID state/bobbin")},
	{"a state directory that all can write", `fault: the state directory .* writable by others`, inShell("mkdir -p -m 777 state/bobbin")},
	{"a stranger's link", `fault: the local directory .* is a link`, inShell(`mkdir real; ln -s real "it's"; chown -h UID "it's"`, nm+"local-dirs=DIR/it's/local")},
	{"a missing writable path", `fault: a writable path`, inShell("true", "bobbin.pool.writable-paths=DIR/scratch")},
	{"a missing cgroup", `fault: the cgroup .* does not exist`, inShell("true", "bobbin.cgroup.root=CGROUP/containers")},

	{"a pool with a real account", `fault: (?s).*ids of real accounts`, setting("bobbin.pool.uid-range", "65534-65534")},
	{"a pool whose uid is at work", `fault: the processes .* have uids of the pool`, func(w *worker) func(finding) {
		w.linger(fmt.Sprintf("exec setpriv --reuid %d sh -c 'echo; exec sleep infinity'", w.LastUID))
		return func(f finding) {
			w.settings[w.told(f, `Set (\S+)`)] = fmt.Sprint(w.FirstUID, "-", w.LastUID-1)
		}
	}},
	{"a pool that another node has", `fault: uid \d+ is claimed by the node whose state is in`, func(w *worker) func(finding) {
		w.linger(fmt.Sprintf("exec %s run --state other -Dbobbin.pool.uid-range=%d-%[2]d -- sh -c 'echo; exec sleep infinity'", w.binary, w.LastUID))
		return func(f finding) {
			w.settings[w.told(f, `Set (\S+)`)] = fmt.Sprint(w.FirstUID, "-", w.LastUID-1)
		}
	}},
	{"a pool within /etc/subuid", `warning: /etc/subuid lets carol`, func(w *worker) func(finding) {
		w.shell(fmt.Sprintf("echo carol:%d:2 > /etc/subuid", w.FirstUID-1))
		return func(f finding) {
			w.settings[w.told(f, `Set (\S+)`)] = fmt.Sprint(w.FirstUID+1, "-", w.LastUID)
		}
	}},
	{"a small pool", `warning: the scheduler may place 16 containers`, func(w *worker) func(finding) {
		w.settings["bobbin.pool.uid-range"] = fmt.Sprint(w.FirstUID, "-", w.FirstUID+3)
		return func(f finding) {
			w.shell(fmt.Sprintf(`echo '<configuration><property name="%s" value="%s"/></configuration>' > conf/capacity-scheduler.xml`,
				w.told(f, `set (\S+)`), w.told(f, `\S+DominantResourceCalculator`)))
		}
	}},
	{"tags without their file", `fault: read the network tags`, func(w *worker) func(finding) {
		w.settings[nm+"network-tagging-handler.enabled"], w.settings["bobbin.tags.by"] = "true", "path"
		return func(f finding) {
			must(w.t, os.WriteFile(w.told(f, `Write (\S+)\. `), []byte(w.told(f, `\{.*\}`)), 0o644))
		}
	}},
	{"a port in use", `fault: \S+webapp.address: .*in use`, func(w *worker) func(finding) {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		must(w.t, err)
		w.t.Cleanup(func() { listener.Close() })
		return w.miss(nm+"webapp.address", listener.Addr().String())
	}},
	{"containers of Hadoop's node run on", `fault: containers of Hadoop's NodeManager still run`, func(w *worker) func(finding) {
		const work = "disk/local/usercache/alice/appcache/application_1_0001/container_1_0001_01_000001"
		container := w.linger("mkdir -p disk/local/nmPrivate " + work + "; chown " + fmt.Sprint(w.LastUID) + " disk/local/nmPrivate; cd " + work + "; echo; exec sleep infinity")
		return func(f finding) {
			w.runRemedy(f)
			_ = container.Wait()
		}
	}},

	{"another service's keytab", `fault: no Kerberos ticket`, func(w *worker) func(finding) { return w.miss(nm+"keytab", w.lab.Keytab("hdfs")) }},
	{"a keytab that containers can read", `fault: .*containers could read it`, func(w *worker) func(finding) {
		w.shell("install -m 644 " + w.settings[nm+"keytab"] + " keytab")
		w.settings[nm+"keytab"] = w.path("keytab")
		return func(f finding) { w.shell("chmod " + w.told(f, `mode (\d+)`) + " keytab") }
	}},
	{"a KDC that has moved", `fault: no Kerberos ticket`, func(w *worker) func(finding) {
		return w.askKDC(closedPort(w.t), "kdc lines in krb5.conf")
	}},
	{"a clock that is wrong", `fault: .*this host's clock is \S+ ahead of the KDC`, func(w *worker) func(finding) {
		return w.askKDC(kdcOfYesterday(w.t), "Set this host's clock")
	}},
	{"no ResourceManager at the address", `fault: no ResourceManager .*refused`, func(w *worker) func(finding) {
		return w.miss("yarn.resourcemanager.resource-tracker.address", closedPort(w.t))
	}},
	{"the ResourceManager's port for clients", `fault: no ResourceManager admits`, func(w *worker) func(finding) {
		return w.miss("yarn.resourcemanager.resource-tracker.address", w.lab.Setting("yarn.resourcemanager.address"))
	}},
	{"the wrong principal for the ResourceManager", `fault: no ResourceManager admits`, setting("yarn.resourcemanager.principal", "hdfs/_HOST@"+lab.Realm)},
	{"no NameNode at the address", `fault: hdfs://.* does not answer`, func(w *worker) func(finding) {
		return w.miss("fs.defaultFS", "hdfs://"+closedPort(w.t))
	}},
	{"a root for logs that only its owner can write", `warning: the root of aggregated logs`, func(w *worker) func(finding) {
		hdfs, err := w.lab.Superuser()
		must(w.t, err)
		w.t.Cleanup(func() { hdfs.Close() })
		must(w.t, hdfs.MkdirAll("/logs", 0o755))
		w.settings["yarn.log-aggregation-enable"], w.settings[nm+"remote-app-log-dir"] = "true", "/logs"
		return func(f finding) {
			must(w.t, hdfs.Chmod(w.told(f, `-chmod 1777 (\S+)`), 0o1777))
		}
	}},
	{"a wrong password for the key store", `fault: the web server has no key`, func(w *worker) func(finding) {
		w.settings["yarn.http.policy"], w.settings[nm+"webapp.https.address"] = "HTTPS_ONLY", "localhost:0"
		sound := w.lab.ConfDir() + "/ssl-server.xml"
		w.shell("sed '/keystore.password/{n;s/<value>/&x/}' " + sound + " > conf/ssl-server.xml")
		return func(f finding) { w.shell("cp " + sound + " conf/" + w.told(f, `passwords, in (\S+)\.`)) }
	}},
	{"the node's keytab for the web server", `fault: the web server: .*no key`, func(w *worker) func(finding) {
		const auth = "hadoop.http.authentication."
		w.settings[auth+"type"], w.settings[auth+"kerberos.principal"], w.settings[auth+"kerberos.keytab"] = "kerberos", lab.Principal("HTTP"), w.lab.Keytab("HTTP")
		return w.miss(auth+"kerberos.keytab", w.settings[nm+"keytab"])
	}},
	{"no ZooKeeper at the address", `fault: .*ZooKeeper at`, func(w *worker) func(finding) {
		return w.miss("hadoop.registry.zk.quorum", closedPort(w.t))
	}},
}

func TestDoctor(t *testing.T) {
	probe.NeedRoot(t)
	lists := probe.OpenDir(t, "/tmp")
	must(t, os.WriteFile(lists+"/include", []byte("localhost\n127.0.0.2\n"), 0o644))
	must(t, os.WriteFile(lists+"/exclude", []byte("127.0.0.2\n"), 0o644))
	l := lab.ForTest(t, lab.Options{LogLevel: "WARN", Kerberos: true, Registry: true, TLS: true, Settings: map[string]string{
		"yarn.resourcemanager.nodes.include-path": lists + "/include", "yarn.resourcemanager.nodes.exclude-path": lists + "/exclude",
	}}, lab.NameNode, lab.ResourceManager, lab.ZooKeeper)
	binary, err := lab.BuildBobbin(l.Dir())
	must(t, err)

	t.Run("a sound worker passes, stopped or running", func(t *testing.T) {
		w := newWorker(t, l, binary)
		w.settings[nm+"webapp.address"] = l.Setting(nm + "webapp.address")
		stopped := w.doctor()
		defer w.serve()()
		running := w.doctor()
		for _, want := range []string{"Linux", "go beneath", "20 uids", "can be bound", "logged in as", "hdfs://.* answers", `default of yarn.application.classpath holds \d+ jars`,
			l.Setting("yarn.resourcemanager.resource-tracker.address") + " admits", l.Setting("hadoop.registry.zk.quorum") + " admits"} {
			if _, found := find(stopped, "^ok: .*"+want); !found {
				t.Errorf("nothing says %q in %+v", want, stopped)
			}
		}
		if _, found := find(running, "ok: a Bobbin is running"); !found || len(faults(stopped))+len(faults(running)) > 0 {
			t.Errorf("stopped: %+v\nrunning: %+v", stopped, running)
		}
	})
	t.Run("a standby that does not listen is no fault", func(t *testing.T) {
		const rm = "yarn.resourcemanager."
		w, active := newWorker(t, l, binary), l.Setting(rm+"resource-tracker.address")
		w.settings[rm+"ha.enabled"], w.settings[rm+"ha.rm-ids"] = "true", "standby,active"
		w.settings[rm+"hostname.standby"], w.settings[rm+"hostname.active"] = "localhost", "localhost"
		w.settings[rm+"resource-tracker.address.standby"], w.settings[rm+"resource-tracker.address.active"] = closedPort(t), active
		findings := w.doctor()
		if _, found := find(findings, "^ok: "+active+" admits"); !found || len(faults(findings)) > 0 {
			t.Errorf("%+v", findings)
		}
	})
	t.Run("a host that is excluded, or not included, is not said to be admitted", func(t *testing.T) {
		for _, host := range []string{"127.0.0.2", "127.0.0.3"} {
			w := newWorker(t, l, binary)
			w.settings["bobbin.node.name"] = host
			findings := w.doctor()
			_, admitted := find(findings, "^ok: .*admits the node as")
			if _, found := find(findings, "^fault: the ResourceManager .* disallows "+host); !found || admitted || len(faults(findings)) != 1 {
				t.Errorf("%+v", findings)
			}
		}
	})
	t.Run("all faults come at once", func(t *testing.T) {
		w := newWorker(t, l, binary)
		silent, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		defer silent.Close()
		w.miss(nm+"delete.thread-count", "many")
		w.miss(nm+"webapp.address", silent.Addr().String())
		w.miss("yarn.resourcemanager.resource-tracker.address", silent.Addr().String())
		w.miss("hadoop.security.authentication", "simple") // a busy host might not log in within the timeout
		w.shell("touch logs")
		findings := w.doctor("--timeout", "1s")
		for _, want := range []string{"thread-count", "in use", "is a file", "no ResourceManager .*no answer within 1s"} {
			if _, found := find(findings, "^fault: .*"+want); !found {
				t.Errorf("nothing says %q in %+v", want, findings)
			}
		}
	})
	for _, m := range mistakes {
		t.Run(m.name, func(t *testing.T) {
			t.Parallel()
			w := newWorker(t, l, binary)
			mend := m.make(w)
			findings := w.doctor()
			f, found := find(findings, "^"+m.finding)
			if !found || len(faults(findings)) != strings.Count(f.Level, "fault") {
				t.Fatalf("want %q and no other fault, got %+v", m.finding, findings)
			}
			t.Logf("%s\n%s %s", f.Text, f.Remedy, f.Run)
			mend(f)
			findings = w.doctor()
			if _, found := find(findings, "^"+m.finding); found || len(faults(findings)) > 0 {
				t.Fatalf("after the remedy: %+v", findings)
			}
			if os.Getenv("BOBBIN_LONG") != "" {
				w.serve()()
			}
		})
	}
}
