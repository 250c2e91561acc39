package cli

import (
	"archive/zip"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"bobbin/scenarios/internal/lab"
)

const nodePrefix = "yarn.nodemanager."

// knownKeys knows which keys there are.
type knownKeys struct {
	h *host
	// known has Hadoop's keys, the table's, and those that the node has been seen to take.
	known []string
	// spelt has the dotted words that are not keys: the names of the project's files, and what its code spells, such as system properties.
	spelt map[string]bool
	// nodeTopics are the first parts of the NodeManager's keys.
	nodeTopics map[string]bool
}

func learnKeys(t *testing.T, h *host) *knownKeys {
	t.Helper()
	k := &knownKeys{h: h, known: hadoopsKeys(t), spelt: dottedWords(t), nodeTopics: map[string]bool{}}
	for _, key := range decode[struct{ Keys []struct{ Name string } }](h.bobbin("config", "keys", "--json")).Keys {
		topic, _, _ := strings.Cut(strings.TrimPrefix(key.Name, nodePrefix), ".")
		k.known, k.nodeTopics[topic] = append(k.known, key.Name), true
	}
	return k
}

// hadoopsKeys returns those in the defaults and the constants of Hadoop's jars, but for the NodeManager's.
func hadoopsKeys(t *testing.T) (keys []string) {
	t.Helper()
	dir, err := lab.Jars()
	if err != nil {
		t.Skipf("needs Hadoop's jars; `.ci/task setup` installs them: %v", err)
	}
	jars, err := filepath.Glob(filepath.Join(dir, "*", "hadoop-*.jar"))
	must(t, err)
	holdsKeys, key := regexp.MustCompile(`-default\.xml|Conf|Keys|Constants`), regexp.MustCompile(families+`[\w.-]*\w`)
	for _, file := range jars {
		jar, err := zip.OpenReader(file)
		must(t, err)
		for _, member := range jar.File {
			if holdsKeys.MatchString(member.Name) && !member.FileInfo().IsDir() {
				content, err := fs.ReadFile(jar, member.Name)
				must(t, err)
				keys = append(keys, key.FindAllString(string(content), -1)...)
			}
		}
		must(t, jar.Close())
	}
	slices.Sort(keys)
	return slices.DeleteFunc(slices.Compact(keys), func(key string) bool { return strings.HasPrefix(key, nodePrefix) })
}

func dottedWords(t *testing.T) map[string]bool {
	t.Helper()
	words, word := map[string]bool{}, regexp.MustCompile(`"([\w-]+(?:\.[\w-]+)+)"`)
	for _, folder := range []string{"../../../adapters", "../../../cmd", "../../../scenarios"} {
		must(t, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
			if err != nil {
				return err
			}
			if words[entry.Name()] = true; !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
				return nil
			}
			source, err := os.ReadFile(path)
			for _, match := range word.FindAllSubmatch(source, -1) {
				words[string(match[1])] = true
			}
			return err
		}))
	}
	return words
}

// placeholder matches what stands for any text in a key, which a dot at its end does too.
var placeholder = regexp.MustCompile(`\*|\b[A-Z]{2,}\b`)

// allFeatures has the node read the keys that it otherwise has no use for.
var allFeatures = []string{
	nodePrefix + "aux-services=mapreduce_shuffle", "yarn.http.policy=HTTPS_ONLY", "ssl.server.keystore.location=/k", "ssl.server.need.client.auth=true",
	"yarn.log-aggregation-enable=true", "yarn.sharedcache.enabled=true", "hadoop.registry.rm.enabled=true", "hadoop.registry.secure=true",
	"yarn.acl.enable=true", "yarn.admin.acl=root", "hadoop.http.authentication.type=kerberos",
	"hadoop.security.group.mapping=CompositeGroupsMapping", "hadoop.security.group.mapping.providers=a", "hadoop.security.group.mapping.provider.a=LdapGroupsMapping",
	"yarn.resourcemanager.ha.enabled=true", "yarn.resourcemanager.ha.rm-ids=a", "yarn.resourcemanager.hostname.a=127.0.0.1",
	"yarn.resource-types=a", "yarn.resource-types.a.units=k", nodePrefix + "resource-type.a=1", "yarn.log-aggregation.TFile.remote-app-log-dir-suffix=a",
	nodePrefix + "hostname=127.0.0.1",
}

// lacks returns the keys of a page that are neither Bobbin's nor Hadoop's, or that are cut to their tails and so cannot be pasted.
func (k *knownKeys) lacks(c claims) (lacking []string) {
	k.learn(c.keys)
	for _, key := range c.keys {
		isOurs := strings.HasPrefix(key, nodePrefix) || strings.HasPrefix(key, "bobbin.") && filepath.Ext(key) != ".service"
		if !k.knows(key) && (isOurs || !k.spelt[key]) {
			lacking = append(lacking, key)
		}
	}
	for _, tail := range c.tails {
		if !k.knows(tail) && !k.spelt[tail] {
			lacking = append(lacking, tail)
		}
	}
	return lacking
}

// learn asks the node which of some keys it takes.
func (k *knownKeys) learn(guesses []string) {
	args := []string{"config", "check", "--json"}
	for _, key := range guesses {
		args = append(args, "-D", placeholder.ReplaceAllString(key, "any")+"=")
	}
	for _, setting := range allFeatures {
		args = append(args, "-D", setting)
	}
	for _, format := range []string{"TFile", "IFile"} { // only the first format's keys are read
		for _, setting := range decode[review](k.h.bobbin(append(args, "-Dyarn.log-aggregation.file-formats="+format)...)).Settings {
			if setting.Class != "unknown" && (setting.Class != "unread" || strings.HasPrefix(setting.Key, "bobbin.")) {
				k.known = append(k.known, setting.Key)
			}
		}
	}
}

func (k *knownKeys) knows(key string) bool {
	parts := placeholder.Split(key, -1)
	for i := range parts {
		parts[i] = regexp.QuoteMeta(parts[i])
	}
	pattern := "^" + strings.Join(parts, ".*")
	if !strings.HasSuffix(key, ".") {
		pattern += "$"
	}
	return slices.ContainsFunc(k.known, regexp.MustCompile(pattern).MatchString)
}
