package settings

import (
	"strings"
	"testing"
	"time"

	"bobbin/adapters/pki"
	"bobbin/adapters/web"
)

const (
	withShuffle = auxServices + "=mapreduce_shuffle"
	keyStore    = "ssl.server.keystore."
)

func TestEndpointsFollowThePolicyAndTheBindHost(t *testing.T) {
	for policy, want := range map[string]struct {
		addresses string
		port      int
	}{
		"HTTP_ONLY":      {"[::]:0 [::]:8042 [::]:13562", 8042},
		"https_only":     {"[::]:0 [::]:8044 [::]:13562", 8044},
		"HTTP_AND_HTTPS": {"[::]:0 [::]:8042 [::]:8044 [::]:13562", 8042},
	} {
		_, cluster := served(t, withShuffle, nm+"bind-host=::", "yarn.http.policy="+policy, keyStore+"location=/keys", keyStore+"password=secret")
		var addresses []string
		for _, endpoint := range cluster.Endpoints() {
			addresses = append(addresses, endpoint.Address)
		}
		same(t, policy+"'s addresses", strings.Join(addresses, " "), want.addresses)
		same(t, policy+"'s port", cluster.Identity.HTTPPort, want.port)
	}
}

func TestWhatTheServersCannotDoStopsTheStart(t *testing.T) {
	for settings, remedy := range map[string]string{
		withShuffle + ",tez_shuffle tez.shuffle.port=13562":                       "gives tez_shuffle the port that mapreduce_shuffle has",
		withShuffle + " mapreduce.shuffle.port=0 " + nm + "recovery.enabled=true": "since jobs keep",
		withShuffle + " mapreduce.shuffle.ssl.enabled=true":                       "keystore.location is not set: TLS needs it",
		"yarn.http.policy=HTTPS_ONLY " + keyStore + "location=/keys":              "keystore.password is not set: TLS needs it",
		"yarn.http.policy=HTTPS_ONLY hadoop.ssl.enabled.protocols=TLSv1":          "nothing is left",
		"yarn.http.policy=HTTPS":                                                  "must be HTTP_ONLY",
		httpAuth + "type=ldap":                                                    "simple or kerberos",
	} {
		if _, _, err := read(t, asRoot, strings.Fields(settings)...).clustered(); err == nil || !strings.Contains(err.Error(), remedy) {
			t.Errorf("%s: got %v, want the words %q", settings, err, remedy)
		}
	}
}

func TestAServiceIsKnownByItsClassUnderAnyName(t *testing.T) {
	node, cluster := served(t, auxServices+"=mine,tez_shuffle,mine", auxServices+".mine.class=com.vendor.org.apache.hadoop.mapred.v2.ShuffleHandler")
	same(t, "the services", node.Core.Services, []string{"mine", "tez_shuffle"})
	same(t, "their metadata", cluster.ServiceMetadata(), map[string][]byte{"mine": {0, 0, 0x34, 0xfa}, "tez_shuffle": {0, 0, 0x34, 0xfb}})
}

func TestTheStoresComeFromTheirOwnFile(t *testing.T) {
	content := ""
	for name, value := range map[string]string{
		"keystore.location": "/keys", "keystore.password": " one", "keystore.keypassword": "two",
		"truststore.location": "/trust", "truststore.password": "three", "stores.reload.interval": "500",
	} {
		content += "<property><name>ssl.server." + name + "</name><value>" + value + "</value></property>"
	}
	dir := confWith(t, "ssl-server.xml", "<configuration>"+content+"</configuration>")
	node, cluster, err := readIn(t, dir, asRoot, withShuffle, "mapreduce.shuffle.ssl.enabled=true", "hadoop.ssl.require.client.cert=true").clustered()
	if err != nil {
		t.Fatal(err)
	}
	same(t, "the shuffle's TLS", *cluster.Services[0].TLS, pki.Server{
		KeyStore: pki.Store{Path: "/keys", Password: " one"}, KeyPassword: "two", TrustStore: pki.Store{Path: "/trust", Password: "three"},
		Reload: 500 * time.Millisecond,
	})
	same(t, "the files that the warden reads", node.Host.SecretFiles, []string{"/keys", "/trust"})
}

func TestOpenLogsAreWarnedOf(t *testing.T) {
	r := read(t, asRoot, "hadoop.security.authentication=kerberos")
	if w, _ := r.web(); !w.Options.Authentication.NeedProof {
		t.Error("a Kerberized cluster takes callers at their word")
	}
	wantNotice(t, r.node, "nobody can read")
	node, _ := served(t, "hadoop.http.filter.initializers=com.example.Gate")
	wantNotice(t, node, "does not run com.example.Gate")
	for _, settings := range [][]string{{"yarn.acl.enable=false"}, {"yarn.admin.acl=*"}} {
		r = read(t, asRoot, append(settings, httpAuth+"type=kerberos")...)
		r.web()
		wantNotice(t, r.node, "anyone with a ticket")
	}
	r = read(t, asRoot, httpAuth+"type=kerberos", "yarn.acl.enable=true", "yarn.admin.acl= wheel")
	w, _ := r.web()
	same(t, "the admins", w.Options.Access.Admins, " wheel")
	same(t, "the notices", r.node.Notices, nil)
}

func TestLogsAreTheirOwnersWhereTheSiteSaysNothing(t *testing.T) {
	node, _ := served(t, groupMapping+"=com.example.Groups")
	wantNotice(t, node, "view ACLs")
	w, _ := read(t, asRoot).web()
	same(t, "the access", w.Options.Access, web.Access{Restricted: true, TrustClients: true, Anonymous: "dr.who"})
}
