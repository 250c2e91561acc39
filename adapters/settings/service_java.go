package settings

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"bobbin/adapters/linux"
	"bobbin/adapters/services/java"
	"bobbin/adapters/settings/keys"
	"bobbin/adapters/siteconf"
)

// javaServices returns nil unless one of those that are not built in can run.
func (r *reader) javaServices(names []string) *java.Options {
	names = slices.DeleteFunc(names, func(name string) bool { return !r.canRun(name) })
	collects := slices.ContainsFunc(names, func(name string) bool { return keys.ServiceClass.For(name).In(r) == java.Collector })
	if hasTimeline(r.Aside()) && !collects {
		r.advise("Timeline Service v2 is on and this node has no collector, so an ApplicationMaster that publishes events waits for one, up to five minutes at its end",
			"List timeline_collector in "+keys.AuxServices.Name+", and set "+keys.ServiceClass.For("timeline_collector").Name+" to "+java.Collector+".")
	}
	if len(names) == 0 {
		return nil
	}
	r.node.Core.Services = append(r.node.Core.Services, names...)
	r.node.Host.JVM = r.jvm(names)
	return &java.Options{
		Services: names, Patience: keys.JavaPatience.In(r),
		Publish: hasTimeline(r) && keys.SystemMetrics.In(r) && keys.ContainerEvents.In(r),
	}
}

func hasTimeline(r keys.Source) bool {
	versions := keys.TimelineVersions.In(r)
	if len(versions) == 0 {
		versions = keys.TimelineVersion.In(r)
	}
	return keys.Timeline.In(r) && slices.ContainsFunc(versions, func(version string) bool { return strings.HasPrefix(version, "2") })
}

// canRun warns of a service that cannot. The node does without it, since most jobs can.
func (r *reader) canRun(name string) bool {
	lack, remedy := r.lackOf(name)
	if lack != "" {
		r.advise(r.Origin(keys.AuxServices.Name)+": "+keys.AuxServices.Name+" lists "+name+", which "+lack+", so the node refuses a container that asks for that service",
			remedy+" Or remove "+name+".")
	}
	return lack == ""
}

func (r *reader) lackOf(name string) (lack, remedy string) {
	key := keys.ServiceClass.For(name)
	class := key.In(r)
	keys.ServiceSystemClasses.For(name).In(r) // by the JVM
	switch {
	case !serviceName.MatchString(name):
		return "is not a name of letters, digits and underscores", "Rename it."
	case class == "":
		return "has no class", "Set " + key.Name + "."
	case class == java.Collector && !hasTimeline(r):
		return "needs Timeline Service v2", "Set " + keys.Timeline.Name + " to true and " + keys.TimelineVersion.Name + " to 2.0."
	}
	jars := java.Missing(r.javaClassPath(), java.HostClasses...)
	if !keys.ServiceRemoteClassPath.For(name).IsSet(r) {
		classes := []string{class}
		if class == java.Collector {
			classes = append(classes, cmp.Or(keys.TimelineWriter.In(r), java.HBaseWriter))
		}
		jars = append(jars, java.Missing(keys.ServiceClassPath.For(name).In(r)+":"+r.javaClassPath(), classes...)...)
	}
	if len(jars) > 0 {
		return "needs " + strings.Join(jars, ", "), "Install what it needs where HADOOP_HOME, HADOOP_CLASSPATH or " + keys.ServiceClassPath.For(name).Name + " leads."
	}
	if _, err := exec.LookPath(r.javaProgram()); err != nil {
		return "needs Java 8 or later", "Set JAVA_HOME in hadoop-env.sh."
	}
	return "", ""
}

var serviceName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func (r *reader) javaProgram() string {
	return filepath.Join(cmp.Or(r.Inheritance().Variables["JAVA_HOME"], "/usr"), "bin", "java")
}

func (r *reader) javaClassPath() string { return r.Inheritance().NodeClassPath() }

func (r *reader) jvm(names []string) *linux.JVM {
	jvm, site := &linux.JVM{Services: names, Copies: map[string]string{}}, r.Values()
	if login := r.node.Host.Kerberos; login != nil {
		site[keys.Principal.Name] = login.Principal // for _HOST, Java may find another name
	}
	giveCopies(jvm, r, site, keys.Keytab, keys.WebKeytab, keys.CookieSecret, keys.CollectorKeytab, keys.CollectorSecret)
	r.giveProviders(jvm, r.Config, site)
	stores := map[string][]byte{}
	for _, key := range []keys.Setting[string]{keys.ServerFile, keys.ClientFile} {
		if !isMissing(r.inConfDir(key.In(r))) {
			ssl := r.Resource(key.In(r))
			values := ssl.Values()
			giveCopies(jvm, ssl, values, keys.KeyStore, keys.TrustStore, keys.ClientTrust, keys.ClientTrust.Named("ssl.client.keystore.location"))
			r.giveProviders(jvm, ssl, values)
			site[key.Name], stores[key.Default] = key.Default, java.SiteFile(values)
		}
	}
	jvm.Files = java.Files(names, site)
	maps.Copy(jvm.Files, stores)
	jvm.Args = append([]string{r.javaProgram()}, java.Args(r.javaOptions(), r.javaClassPath())...)
	for name, value := range r.Inheritance().Variables {
		if name != "CLASSPATH" {
			jvm.Env = append(jvm.Env, name+"="+value)
		}
	}
	slices.Sort(jvm.Env)
	return jvm
}

// giveCopies has some settings name copies of their files, which the services' account could not read in their places.
func giveCopies(jvm *linux.JVM, from keys.Source, values map[string]string, files ...keys.Setting[string]) {
	for _, key := range files {
		file := strings.TrimPrefix(key.In(from), "file:")
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() && key.IsGiven(from) {
			jvm.Copies[key.Name], _ = filepath.Abs(file)
			values[key.Name] = java.GivenPath(key.Name)
		}
	}
}

// giveProviders does the same for the credential stores on this host, and for their password.
func (r *reader) giveProviders(jvm *linux.JVM, from *siteconf.Config, values map[string]string) {
	uris := keys.CredentialProviders.In(from)
	for i, uri := range uris {
		if file, isLocal, _ := providerPlace(uri); isLocal && !isMissing(file) {
			name := fmt.Sprint(len(jvm.Copies), ".jceks")
			jvm.Copies[name], uris[i] = file, "localjceks://file"+java.GivenPath(name)
		}
		values[keys.CredentialProviders.Name] = strings.Join(uris, ",")
	}
	if _, file := r.storePasswordFile(from); file != "" {
		name := fmt.Sprint(len(jvm.Copies), ".password")
		jvm.Copies[name], values[keys.StorePasswordFile.Name] = file, name
	}
}

// notForServices matches the properties that a JVM sets for itself, and those that would have it take the node's ports or log files.
var notForServices = regexp.MustCompile(`^(os|file|path|line|user|com\.sun\.management|log4j)\.|^java\.(home|version)$`)

// javaOptions leaves out the site's other options for Hadoop's node, which are for a process of another size and account.
func (r *reader) javaOptions() []string {
	inherited := r.Inheritance()
	options := []string{"-XX:+IgnoreUnrecognizedVMOptions", "--add-opens=java.base/java.lang=ALL-UNNAMED", "-XX:+ExitOnOutOfMemoryError", "-XX:-UsePerfData"}
	options = append(options, "-Djava.library.path="+inherited.LibraryPath())
	for _, name := range slices.Sorted(maps.Keys(inherited.Properties)) {
		if !notForServices.MatchString(name) {
			options = append(options, "-D"+name+"="+inherited.Properties[name])
		}
	}
	if r.kerberized() {
		options = append(options, "-Djava.security.krb5.conf="+r.profilePath())
	}
	return append(options, strings.Fields(keys.JavaOptions.In(r))...)
}
