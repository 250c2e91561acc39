package settings

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"bobbin/adapters/pki"
	"bobbin/adapters/services/spark"
	"bobbin/adapters/siteconf"
)

const (
	withSpark  = auxServices + "=spark_shuffle"
	sparkClass = ".class=org.apache.spark.network.yarn.YarnShuffleService"
)

// sparkSiteWith returns a directory with a service's own file.
func sparkSiteWith(t *testing.T, settings ...string) string {
	t.Helper()
	var content strings.Builder
	for _, setting := range settings {
		key, value, _ := strings.Cut(setting, "=")
		fmt.Fprintf(&content, "<property><name>%s</name><value>%s</value></property>", key, value)
	}
	return confWith(t, sparkSiteFile, "<configuration>"+content.String()+"</configuration>")
}

func TestSparksDefaultsAreSparks(t *testing.T) {
	node, cluster := served(t, withSpark)
	same(t, "the port", cluster.Services[0].Port, 7337)
	same[any](t, "the options", cluster.Services[0].Kind, spark.Options{IdleTimeout: 2 * time.Minute, IndexCacheBytes: 100 << 20})
	same(t, "the metadata", cluster.ServiceMetadata(), map[string][]byte{"spark_shuffle": {}})
	same(t, "the services", node.Core.Services, []string{"spark_shuffle"})
}

func TestEachSparkServiceHasItsOwnFileOverTheSiteFiles(t *testing.T) {
	dir := confWith(t, "yarn-site.xml", `<configuration>
		<property><name>spark.authenticate</name><value>true</value></property>
		<property><name>spark.network.timeout</name><value>5min</value></property></configuration>`)
	second := sparkSiteWith(t, "spark.shuffle.service.port=7447", "spark.shuffle.service.index.cache.size=1g")
	third := sparkSiteWith(t, "spark.shuffle.service.port=7557", "spark.authenticate=false", "spark.shuffle.io.connectionTimeout=90")
	_, cluster, err := readIn(t, dir, asRoot, auxServices+"=old,new,newest",
		auxServices+".old"+sparkClass, auxServices+".old.classpath="+second+"/*",
		auxServices+".new"+sparkClass, auxServices+".new.classpath=/dev/null:/no/such.jar:"+second+":"+third,
		auxServices+".newest.class=org.apache.spark.network.yarn.v358.YarnShuffleService", auxServices+".newest.classpath=/a.jar, "+third+"/",
	).clustered()
	if err != nil {
		t.Fatal(err)
	}
	got := map[int]any{}
	for _, service := range cluster.Services {
		got[service.Port] = service.Kind
	}
	same(t, "the services", got, map[int]any{
		7337: spark.Options{Authenticate: true, IdleTimeout: 5 * time.Minute, IndexCacheBytes: 100 << 20},
		7447: spark.Options{Authenticate: true, IdleTimeout: 5 * time.Minute, IndexCacheBytes: 1 << 30},
		7557: spark.Options{IdleTimeout: 90 * time.Second, IndexCacheBytes: 100 << 20},
	})
}

func TestSparksFileIsFoundAmongTheSiteFilesToo(t *testing.T) {
	_, cluster, err := readIn(t, sparkSiteWith(t, "spark.shuffle.service.port=7447"), asRoot, withSpark).clustered()
	if err != nil || cluster.Services[0].Port != 7447 {
		t.Errorf("got %+v: %v", cluster.Services, err)
	}
}

func TestClouderasSecondServiceHasItsOwnPort(t *testing.T) {
	_, cluster, err := read(t, asRoot, withSpark+",spark3_shuffle", auxServices+".spark3_shuffle"+sparkClass).clustered()
	if err != nil || cluster.Services[0].Port != 7337 || cluster.Services[1].Port != 7447 {
		t.Errorf("got %+v: %v", cluster.Services, err)
	}
}

func TestTwoSparkServicesOnOnePortAreToldHowToPart(t *testing.T) {
	_, _, err := read(t, asRoot, withSpark+",spark3", auxServices+".spark3"+sparkClass).clustered()
	bad, is := errors.AsType[*siteconf.ValueError](err)
	if !is || !strings.Contains(bad.Error(), "gives spark3 the port that spark_shuffle has") || !strings.Contains(bad.Remedy, auxServices+".spark3.classpath") {
		t.Errorf("got %#v", err)
	}
}

func TestABadValueOfSparksIsRefusedWithItsFile(t *testing.T) {
	for setting, phrase := range map[string]string{
		"spark.shuffle.service.port=0":                    "must be from 1 to 65535",
		"spark.network.timeout=2 weeks":                   "one of the units us",
		"spark.network.timeout=999999999d":                "one of the units us",
		"spark.shuffle.service.index.cache.size=-1":       "from 0",
		"spark.shuffle.service.index.cache.size=1.5g":     "a whole number",
		"spark.network.crypto.authEngineVersion=3":        "from 1 to 2",
		"spark.network.crypto.cipher=AES/CBC/PKCS5Paddin": "must be AES/CTR/NoPadding or",
		"spark.ssl.rpc.enabled=true":                      "TLS needs a key",
	} {
		dir := sparkSiteWith(t, setting)
		_, _, err := read(t, asRoot, withSpark, auxServices+".spark_shuffle.classpath="+dir).clustered()
		if err == nil || !strings.Contains(err.Error(), phrase) || !strings.Contains(err.Error(), dir+"/"+sparkSiteFile+":1") {
			t.Errorf("%s: got %v, want the words %q", setting, err, phrase)
		}
	}
}

func TestSparksKeyIsInAStoreOrInPEM(t *testing.T) {
	const ssl = "spark.ssl.rpc."
	for settings, want := range map[string]pki.Server{
		ssl + "keyStore=/keys " + ssl + "keyStorePassword=one " + ssl + "keyPassword=two " + ssl + "protocol=TLSv1.3": {
			KeyStore: pki.Store{Path: "/keys", Password: "one"}, KeyPassword: "two", Policy: pki.Policy{Protocols: []string{"TLSv1.3"}},
		},
		ssl + "privateKey=/key " + ssl + "certChain=/chain": {KeyFile: "/key", ChainFile: "/chain"},
	} {
		node, cluster := served(t, append(strings.Fields(settings), withSpark, ssl+"enabled=true", "ssl.server.stores.reload.interval=0")...)
		same(t, "TLS", *cluster.Services[0].TLS, want)
		same(t, "the files that the warden reads", node.Host.SecretFiles, strings.Fields(want.KeyStore.Path+" "+want.KeyFile+" "+want.ChainFile))
	}
}

func TestOpenBlocksAndAMergerAreWarnedOf(t *testing.T) {
	const merger = "spark.shuffle.push.server.mergedShuffleFileManagerImpl=org.apache.spark.network.shuffle."
	node, _ := served(t, inRealm(t, withSpark, merger+"RemoteBlockPushResolver")...)
	wantNotice(t, node, "spark_shuffle lets anyone who reaches its port")
	wantNotice(t, node, "Bobbin merges no pushed blocks")
	node, _ = served(t, inRealm(t, withSpark, merger+"NoOpMergedShuffleFileManager", "spark.authenticate=true")...)
	if notices := strings.Join(node.Notices, "\n"); strings.Contains(notices, "spark") {
		t.Errorf("the notices are %s", notices)
	}
}
