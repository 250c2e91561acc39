//go:build manual

package manual

import (
	"regexp"

	"bobbin/scenarios/internal/lab"
)

func leases(r *reader) {
	const kinds = "Three kinds of pool"
	r.paste(kinds, "yarn-site.xml")
	r.paste(kinds, "yarn-site.xml")
	r.run("Check it", "20 uids")
	_, release := r.holdJob()
	r.run("Check it", "alice")
	release()
	r.await("! bobbin pool ls" + conf + " | grep alice")

	// No node is started with the accounts, whose uids may be in use on the host.
	r.shell("sed -i /uid-range/d /etc/hadoop/conf/yarn-site.xml")
	r.paste(kinds, "yarn-site.xml")
	wantPhrases(r.t, r.shell("! bobbin config check"+conf), "the pool's accounts cannot be used")
	r.run(kinds)
	r.shell("id user63; bobbin config check" + conf)
}

func tags(r *reader) {
	r.follow("Settings")
	r.save("The mapping file", "/etc/hadoop/conf/network-tags.json")
	r.follow("Load the rules", "0x10000001")
	r.runJob("true")
	if chain := r.follow("Check it"); !regexp.MustCompile(`packets [1-9]`).MatchString(chain) {
		r.t.Errorf("nothing is counted:\n%s", chain)
	}
	r.shell("nft delete table inet bobbin")
}

func keepsPasswords(r *reader) {
	r.shell("keytool -genkeypair -keyalg EC -dname CN=localhost -keystore /etc/hadoop/node.p12 -storepass in-the-store")
	r.set("yarn.http.policy=HTTP_AND_HTTPS", "ssl.server.keystore.location=/etc/hadoop/node.p12")
	wantPhrases(r.t, r.shell("! bobbin config check"+conf), "ssl.server.keystore.password")
	r.substitute(" -provider", " -value in-the-store -provider") // which it would ask for
	r.run("")
	r.paste("", "core-site.xml")
	r.run("")
	r.restart()
	r.shell("curl --fail --insecure https://worker1:8044/health")
}

func logsIn(r *reader) {
	r.shell("install -D " + r.lab.Keytab(lab.NodeService) + " /etc/security/keytabs/nm.keytab")
	r.substitute("EXAMPLE.COM", lab.Realm)
	r.follow("", "0 faults")
	wantPhrases(r.t, r.outputOf(r.runJob("whoami")), "alice")
	r.save("The login", "/etc/capaths.conf")
	r.set("bobbin.kerberos.krb5-conf=" + r.lab.Krb5Conf() + ":/etc/capaths.conf")
	r.restart()
	r.set(nm + "principal=nobody/_HOST@" + lab.Realm)
	wantPhrases(r.t, r.shell("! bobbin doctor"+conf), "nobody/")
}

func servesPages(r *reader) {
	r.follow("Other origins")
	r.set("yarn.http.policy=HTTP_AND_HTTPS")
	r.restart()
	app, release := r.holdJob()
	r.naming(app)
	r.env = append(r.env, "CURL_CA_BUNDLE="+r.lab.Certificate())
	r.substitute("worker1", "localhost") // which the certificate and the keytab are for
	r.follow("", "\nheld\n", secondOf(app))
	r.follow("Who may read logs", "\nheld\n")
	wantPhrases(r.t, r.shell("curl --silent --include --negotiate -u : -H 'Origin: https://rm.example.com:8090' https://localhost:8044/ws/v1/node"),
		"Access-Control-Allow-Origin: https://rm.example.com:8090")
	release()
}

func registers(r *reader) {
	r.shell("cp " + r.lab.Keytab("yarn") + " yarn.keytab")
	r.substitute("zk1.example.com:2181", r.lab.Setting("hadoop.registry.zk.quorum"))
	r.paste("", "core-site.xml")
	r.follow("", "db1", "9083")
}
