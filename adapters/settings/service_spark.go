package settings

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"bobbin/adapters/pki"
	"bobbin/adapters/services/spark"
	"bobbin/adapters/settings/keys"
	"bobbin/adapters/siteconf"
)

const sparkSiteFile = "spark-shuffle-site.xml"

func (r *reader) sparkShuffle(name string) Service {
	site := r.Overlay(r.sparkSite(name))
	service := Service{
		Name: name, Kind: sparkOptions(site), PortKey: keys.SparkPort.Name, Port: int(keys.SparkPort.In(site)),
		portRemedy: "Give " + name + " another in a " + sparkSiteFile + ", and name that file's directory in " + keys.ServiceClassPath.For(name).Name + ".",
	}
	if keys.SparkTLS.In(site) {
		service.TLS, service.TLSKeys = r.sparkTLS(site), "spark.ssl.rpc.*"
	}
	if r.node.Host.Kerberos != nil && !keys.SparkAuthenticate.In(site) {
		r.advise(name+" lets anyone who reaches its port read and delete the blocks of a Spark job that does not set spark.authenticate",
			"Set spark.authenticate to true in spark-defaults.conf, and then in yarn-site.xml.")
	}
	if aside := site.Aside(); keys.SparkMerger.IsSet(aside) && !strings.HasSuffix(keys.SparkMerger.In(aside), ".NoOpMergedShuffleFileManager") {
		r.advise(aside.Describe(keys.SparkMerger.Name)+" has no effect, since Bobbin merges no pushed blocks, so jobs fetch each map's own",
			"Remove it, and set spark.shuffle.push.enabled to false in spark-defaults.conf.")
	}
	r.fail(site.Err())
	return service
}

func sparkOptions(site *siteconf.Config) spark.Options {
	options := spark.Options{
		Authenticate:    keys.SparkAuthenticate.In(site),
		DemandPrivacy:   keys.SparkPrivacy.In(site),
		RefuseSASL:      keys.SparkAES.In(site) && !keys.SparkSASLFallback.In(site),
		IdleTimeout:     keys.SparkTimeout.In(site),
		IndexCacheBytes: keys.SparkIndexCache.In(site),
	}
	if keys.SparkIdle.IsSet(site) {
		options.IdleTimeout = keys.SparkIdle.In(site)
	}
	if keys.SparkAESVersion.IsSet(site) {
		options.AESVersion = int(keys.SparkAESVersion.In(site))
	}
	if keys.SparkAESCipher.IsSet(site) {
		options.AESCipher = keys.SparkAESCipher.In(site)
	}
	return options
}

// sparkSite looks where Java would: in the directories of the service's class path, and then in the node's.
func (r *reader) sparkSite(name string) string {
	isSeparator := func(c rune) bool { return c == ':' || c == ',' }
	for _, entry := range strings.FieldsFunc(keys.ServiceClassPath.For(name).In(r), isSeparator) {
		file := filepath.Join(strings.TrimSpace(entry), sparkSiteFile)
		if _, err := os.Stat(file); filepath.IsAbs(file) && (err == nil || errors.Is(err, fs.ErrPermission)) {
			return file
		}
	}
	return sparkSiteFile
}

func (r *reader) sparkTLS(site *siteconf.Config) *pki.Server {
	server := &pki.Server{Policy: pki.Policy{Include: keys.SparkCiphers.In(site)}, Reload: keys.ReloadStores.In(site)}
	switch {
	case keys.SparkPrivateKey.IsSet(site) && keys.SparkChain.IsSet(site):
		server.KeyFile, server.ChainFile = r.secretFile(keys.SparkPrivateKey.In(site)), r.secretFile(keys.SparkChain.In(site))
	case keys.SparkKeyStore.IsSet(site):
		server.KeyStore.Path = r.secretFile(keys.SparkKeyStore.In(site))
		server.KeyStore.Password = r.password(site, keys.SparkKeyStorePassword)
		server.KeyPassword = r.password(site, keys.SparkKeyPassword)
	default:
		site.RejectWith(keys.SparkTLS.Name, "TLS needs a key",
			"Set "+keys.SparkKeyStore.Name+" and its password, or "+keys.SparkPrivateKey.Name+" and "+keys.SparkChain.Name+".")
	}
	if protocol := keys.SparkProtocol.In(site); protocol != "" && protocol != "TLS" {
		server.Policy.Protocols = []string{protocol}
	}
	if err := server.Policy.Check(); err != nil {
		site.RejectWith(keys.SparkProtocol.Name, "with "+keys.SparkCiphers.Name+": "+err.Error(), "Remove either key, or allow more in it.")
	}
	return server
}
