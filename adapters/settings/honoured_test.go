package settings

import (
	"bytes"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"bobbin/adapters/linux"
	"bobbin/adapters/services/java"
	"bobbin/adapters/settings/keys"
)

// commonValues suit most keys. A key that none suits has its own, in samples.
var commonValues = []string{"true", "false", "77", "/other", "other"}

var samples = map[string]string{
	nm + "admin-env":                                           "A=1",
	nm + "aux-services":                                        "mapreduce_shuffle",
	nm + "aux-services.*.class":                                "org.apache.hadoop.mapred.ShuffleHandler",
	nm + "container-executor.class":                            "x.LinuxContainerExecutor",
	nm + "log-aggregation.compression-type":                    "gz",
	nm + "log-aggregation.policy.class":                        "org.apache.hadoop.yarn.server.nodemanager.containermanager.logaggregation.NoneContainerLogAggregationPolicy",
	nm + "principal":                                           "nm/worker2@A.TEST",
	diskChecker + "min-healthy-disks":                          "0.5",
	healthChecker + "*.path":                                   "/bin/true",
	nm + "node-labels.provider":                                "config",
	nm + "node-attributes.provider":                            "config",
	nm + "node-labels.provider.script.path":                    "/bin/false",
	nm + "node-attributes.provider.script.path":                "/bin/false",
	nm + "node-attributes.provider.configured-node-attributes": "os,STRING,debian",
	nm + "opportunistic-containers-queue-policy":               "BY_RESOURCES",
	networkHandler:                                             shapingHandler,
	nm + "runtime.linux.allowed-runtimes":                      "docker",
	nm + "runtime.linux.type":                                  "docker",
	nm + "runtime.linux.docker.default-ro-mounts":              "/a:/b",
	nm + "runtime.linux.docker.default-rw-mounts":              "/a:/b",
	nm + "runtime.linux.runc.default-ro-mounts":                "/a:/b",
	nm + "runtime.linux.runc.default-rw-mounts":                "/a:/b",
	nm + "resource-plugins":                                    "none",
	allowedGPUs:                                                "0:0",
	userCount:                                                  "1",
}

var lackingGPUs = []string{gpuPlugin, nm + "resource-plugins.fail-fast=false", gpuTool + "=/dev/null"}

// contexts turn on the features within which keys count.
func contexts(t *testing.T) [][]string {
	t.Helper()
	const aggregating = "yarn.log-aggregation-enable=true"
	return [][]string{
		{nm + "address=worker1:8041", nm + "log-container-debug-info.enabled=false"},
		{switching},
		{usePool + "=true", userCount + "=2"},
		{allowImages},
		{aggregating},
		{aggregating, nodeAggregation + "roll-monitoring-interval-seconds=5"},
		{virtualCheck + "=true", nm + "pmem-check-enabled=false", diskChecker + "min-free-space-per-disk-mb=5"},
		{nm + "pmem-check-enabled=false", nm + "resource.memory.enabled=true"},
		{shapingEnabled + "=true", shippedTagFile + "=/tags.json"},
		{taggingEnabled + "=true"},
		lackingGPUs,
		{auxServices + "=script"},
		{auxServices + "=script", auxServices + ".script" + sparkClass},
		{"yarn.http.policy=HTTPS_ONLY", keyStore + "location=/keys", keyStore + "password=secret"},
		inRealm(t),
		{"hadoop.http.filter.initializers=" + crossOriginFilter, nm + "log.trigger.delete.by-size.enabled=true"},
		withJava(t, java.Collector, java.HBaseWriter),
		{
			healthChecker + "script.path=/bin/true", nm + "container-log-monitor.enable=true", nm + "resource.detect-hardware-capabilities=true",
			"yarn.resource-types=script", nm + "node-labels.provider=config", nm + "node-attributes.provider=config",
		},
		{
			nm + "node-labels.provider=script", nm + "node-labels.provider.script.path=/bin/true",
			nm + "node-attributes.provider=script", nm + "node-attributes.provider.script.path=/bin/true",
		},
	}
}

var servicesOwn = regexp.MustCompile(`aux-services\.script\..*\n.*`)

// outcome is all that the node is told, or nil if the settings are refused.
func outcome(t *testing.T, overrides []string) []any {
	t.Helper()
	r := readIn(t, ".", asRoot, overrides...)
	r.hostFiles = fstest.MapFS{"etc/group": {}, "etc/passwd": {Data: []byte(
		"nobody:x:65534:65534::/:/bin/false\nother:x:2000:2000::/:/bin/false\nuser0:x:3000:3000::/no:/bin/false\nuser1:x:3001:3001::/no:/bin/false\n" +
			"other0:x:4000:4000::/no:/bin/false\nother1:x:4001:4001::/no:/bin/false\n")}}
	r.detected = linux.Hardware{MemoryMB: 10_000, Processors: 12, Cores: 6}
	node, cluster, err := r.clustered()
	if err != nil {
		return nil
	}
	node.Notices = nil
	if jvm := node.Host.JVM; jvm != nil { // it is given all settings, and only a service's own count
		jvm.Files = map[string][]byte{"own": bytes.Join(servicesOwn.FindAll(jvm.Files["yarn-site.xml"], -1), nil)}
	}
	return []any{node, cluster}
}

// changesTheNode reports whether some value of a key is accepted, and makes a difference.
func changesTheNode(t *testing.T, key string, contexts [][]string, before [][]any, values []string) bool {
	t.Helper()
	for i, context := range contexts {
		for _, value := range values {
			if after := outcome(t, append(slices.Clone(context), key+"="+value)); after != nil && !reflect.DeepEqual(before[i], after) {
				// The next key probably needs the same one.
				contexts[0], contexts[i], before[0], before[i] = contexts[i], contexts[0], before[i], before[0]
				return true
			}
		}
	}
	return false
}

func TestAKeyChangesTheNodeIfAndOnlyIfItIsHonoured(t *testing.T) {
	samples[nm+"keytab"] = strings.TrimPrefix(inRealm(t)[2], nm+"keytab=")
	samples[nm+"aux-services.*.classpath"] = sparkSiteWith(t, "spark.shuffle.service.port=7447")
	all := contexts(t)
	before := make([][]any, len(all))
	for i, context := range all {
		if before[i] = outcome(t, context); before[i] == nil || !reflect.DeepEqual(before[i], outcome(t, context)) {
			t.Fatalf("the settings %q are refused, or have no one outcome", context)
		}
	}
	var idle []string
	for _, key := range keys.All() {
		name, values := strings.ReplaceAll(key.Name, "*", "script"), commonValues
		if sample, found := samples[key.Name]; found {
			values = []string{sample}
		}
		switch {
		case key.Name == keys.PluginsFailFast.Name: // all that it changes is whether the node starts
			if outcome(t, append(slices.Clone(lackingGPUs), name+"=true")) != nil {
				t.Errorf("%s stops no node", name)
			}
		case key.Class == keys.Honoured && !changesTheNode(t, name, all, before, values):
			t.Errorf("%s changes nothing; if it needs a context or a sample, add one", key.Name)
		case key.Class != keys.Honoured && key.Reaction != keys.Stops:
			idle = append(idle, name)
		}
	}
	for i, context := range all {
		for _, value := range commonValues {
			overrides := slices.Clone(context)
			for _, name := range idle {
				overrides = append(overrides, name+"="+value)
			}
			if after := outcome(t, overrides); !reflect.DeepEqual(before[i], after) {
				t.Fatalf("a key that is not honoured counts when it is %q:\nwithout %+v\nwith %+v", value, before[i], after)
			}
		}
	}
}

func TestAnUnsupportedFeatureStopsTheStartOrIsWarnedOf(t *testing.T) {
	for _, key := range keys.All() {
		if key.Reaction == "" {
			continue
		}
		name := strings.ReplaceAll(key.Name, "*", "script")
		node, _, err := read(t, asRoot, name+"=docker,default", withShuffle, taggingEnabled+"=true", shippedTagFile+"=/tags.json").clustered()
		if (key.Reaction == keys.Stops) != (err != nil) || err != nil && !strings.Contains(err.Error(), name+` = "docker,default": is not supported`) {
			t.Errorf("%s: got %v", name, err)
		} else if key.Reaction == keys.Warns {
			wantNotice(t, node, name+` = "docker,default" has no effect`)
		}
		for _, off := range append([]string{" "}, key.Off...) {
			if node, _ := served(t, name+"= "+strings.ToUpper(off)); strings.Contains(strings.Join(node.Notices, ""), name) {
				t.Errorf("%s=%s gets %q", name, off, node.Notices)
			}
		}
	}
	if _, _, err := read(t, asRoot, nm+"runtime.linux.allowed-runtimes=javasandbox").clustered(); err == nil {
		t.Error("containers may run on the host, which the list of runtimes forbids")
	}
}

// Beyond the table a key is called honoured because it has been read, so nothing may be read in vain.
func TestEveryOtherKeyThatIsCalledHonouredChangesTheNode(t *testing.T) {
	services := []string{
		withShuffle + ",tez_shuffle,spark_shuffle", keeperOn, "yarn.sharedcache.enabled=true", "yarn.timeline-service.enabled=true", "yarn.resource-types=script", resourcePrefix + "script=1",
	}
	tried := map[string]bool{}
	for _, context := range contexts(t) {
		context = slices.Concat(context, services)
		r := readIn(t, ".", asRoot, context...)
		_, _, _ = r.clustered() // a key is read whether or not this host suits its value
		before, classOf := outcome(t, context), Classifier(r.Config)
		for _, key := range r.Known() {
			if _, inTable := keys.Find(key); inTable || tried[key] || classOf(key) != keys.Honoured {
				continue
			}
			tried[key] = slices.ContainsFunc(append(commonValues, "http://other:77", "/dev/null"), func(value string) bool {
				return !reflect.DeepEqual(before, outcome(t, append(slices.Clone(context), key+"="+value)))
			})
		}
	}
	for key, counts := range tried {
		if !counts {
			t.Errorf("%s is read, and changes nothing; read it through Aside", key)
		}
	}
	if len(tried) < 50 {
		t.Errorf("only %d keys have been tried", len(tried))
	}
}
