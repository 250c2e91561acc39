package settings

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"bobbin/adapters/settings/keys"
)

func TestWhatOnlyPermitsSomethingStopsNoNode(t *testing.T) {
	for settings, phrase := range map[string]string{
		nm + "runtime.linux.allowed-runtimes=default,docker":           "no registry is trusted",
		nm + "runtime.linux.allowed-runtimes=runc,DEFAULT,javasandbox": "refuses a container that asks",
		nm + "resource-plugins=yarn.io/fpga":                           "offers no FPGAs",
		nm + "elastic-memory-control.enabled=true":                     "held to its own memory",
		auxServices + "=other":                                         "remove other",
		policyKey + "=sometimes":                                       "NONE, LENIENT or STRICT",

		"yarn.timeline-service.enabled=true yarn.timeline-service.versions=1.5f,2.0f":         "List timeline_collector",
		"hadoop.security.credential.provider.path=bcfks://file/etc/keys fs.defaultFS=s3a://b": "object stores get no key from",
		"fs.s3a.bucket.b.aws.credentials.provider=a.ProfileCredentialsProvider":               "a.ProfileCredentialsProvider, which is not supported",
	} {
		node, _ := served(t, strings.Fields(settings)...)
		wantNotice(t, node, phrase)
		for _, notice := range node.Notices {
			if _, remedy := SplitNotice(notice); remedy == "" {
				t.Errorf("%s: %q has no remedy", settings, notice)
			}
		}
	}
}

func TestADeviceThatCannotBeSetApartIsNotOffered(t *testing.T) {
	declared := []string{"yarn.resource-types=yarn.io/fpga", resourcePrefix + "yarn.io/fpga=2"}
	counted, _ := served(t, declared...)
	isolated, _ := served(t, append(declared, nm+"resource-plugins=yarn.io/fpga")...)
	plain, _ := served(t)
	if counted.Core.Capacity == plain.Core.Capacity || isolated.Core.Capacity != plain.Core.Capacity {
		t.Errorf("the node offers %v without the plugin, and %v with it", counted.Core.Capacity, isolated.Core.Capacity)
	}
}

func TestOthersKeysDrawNoWord(t *testing.T) {
	node, _ := served(t, usePool+"=true", uidRange+"=1900299998-1900299999",
		"yarn.timeline-service.enabled=maybe", "yarn.timeline-service.version=1.2", "fs.s3.access.key=a",
		"hadoop.http.filter.initializers=org.apache.hadoop.yarn.server.security.http.RMAuthenticationFilterInitializer",
		auxServices+".mapreduce_shuffle.class=com.example.Unused", nm+"network-tagging.mapping-manager.class=com.example.Unused",
		"fs.s3a.aws.credentials.provider=a.DefaultAWSCredentialsProviderChain,a.NeverReached")
	same(t, "the notices", node.Notices, nil)
}

func TestAKeyIsHonouredOnlyIfTheNodeUsesIt(t *testing.T) {
	classes := map[keys.Class][]string{
		keys.Honoured: {
			"dfs.ha.namenodes.ns=a", "dfs.namenode.rpc-address.ns.a=${site.master}:8020", "site.master=nn", "fs.s3a.bucket.a.b.endpoint=s3",
			"hadoop.tmp.dir=/data", "yarn.resourcemanager.hostname=boss", "yarn.resource-types=licence",
		},
		keys.Unread: {
			"dfs.datanode.data.dir=${site.disk}", "site.disk=/d", "dfs.client.read.shortcircuit=true", "dfs.replication=2", "fs.s3a.multipart.size=1",
			"fs.hdfs.impl=x", "fs.trash.interval=1", "ipc.client.connect.timeout=1", "mapreduce.shuffle.port=1", "mapreduce.shuffle.max.threads=1",
			"hadoop.security.authorization=true", "hadoop.registry.zk.quorum=zk", "hadoop.security.group.mapping.ldap.num.attempts=1",
			"hadoop.http.filter.initializers=x", "yarn.timeline-service.enabled=true", "yarn.resourcemanager.address=boss:1",
			policyKey + "=STRICT", "bobbin.registry.keytab=/k",
		},
		keys.Unknown: {"bobbin.nothing=1", nm + "nothing=1"},
	}
	var all []string
	for _, settings := range classes {
		all = append(all, settings...)
	}
	r := read(t, asRoot, all...)
	if _, _, err := r.clustered(); err != nil {
		t.Fatal(err)
	}
	classOf := Classifier(r.Config)
	for want, settings := range classes {
		for _, setting := range settings {
			key, _, _ := strings.Cut(setting, "=")
			same(t, "the class of "+key, classOf(key), want)
		}
	}
}

func TestAMissingFileIsNotBlamedOnAnUnsetKey(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("KRB5_CONFIG", filepath.Join(dir, "krb5.conf"))
	for file, settings := range map[string][]string{
		"krb5.conf":      {authenticationKey + "=kerberos", nm + "principal=nm/_HOST@A.TEST", rm + "principal=rm/_HOST@A.TEST", httpAuth + "type=kerberos"},
		"ssl-server.xml": {"yarn.http.policy=HTTPS_ONLY", withShuffle, "mapreduce.shuffle.ssl.enabled=true"},
	} {
		_, _, err := readIn(t, dir, asRoot, settings...).clustered()
		fault, found := errors.AsType[*FileError](err)
		if !found || err.Error() != fault.Text || !strings.Contains(fault.Text, filepath.Join(dir, file)) || !strings.Contains(fault.Remedy, fault.Key) {
			t.Errorf("without %s: got %v", file, err)
		}
	}
}
