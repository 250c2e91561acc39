package settings

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"bobbin/adapters/settings/keys"
	"bobbin/adapters/siteconf"
)

// password asks the credential providers for a key's name, and then takes its plain value, unless the site forbids that.
// A file such as ssl-server.xml may name providers of its own, which come first.
func (r *reader) password(from *siteconf.Config, key keys.Setting[string]) string {
	plain, _ := key.Raw(from)
	if secret, found := r.stored(from, key.Name); found {
		return secret
	}
	if plain != "" && keys.ClearText.In(from) && keys.ClearText.In(r) {
		return plain
	}
	return ""
}

func (r *reader) providersFor(from *siteconf.Config) (all []provided) {
	for _, config := range slices.Compact([]*siteconf.Config{from, r.Config}) {
		for _, uri := range keys.CredentialProviders.In(config) {
			all = append(all, provided{uri: uri, in: config})
		}
	}
	return all
}

// stored goes by Hadoop's order. A provider that cannot be read stops the start, since it may hide what a later one has.
func (r *reader) stored(from *siteconf.Config, alias string) (secret string, found bool) {
	for _, p := range r.providersFor(from) {
		store, err := r.credentialStore(p)
		if err == nil {
			secret, found, err = store.Secret(alias)
		}
		if err != nil {
			r.fail(&FileError{Key: keys.CredentialProviders.Name, Text: "look for " + alias + " in " + p.uri + ": " + err.Error(), Remedy: providerRemedy})
			return "", false
		} else if found {
			break
		}
	}
	return secret, found
}

const providerRemedy = "Let the node read that store, and give its password in HADOOP_CREDSTORE_PASSWORD or by hadoop.security.credstore.java-keystore-provider.password-file."

// notFound says where a password has been looked for.
func (r *reader) notFound(from *siteconf.Config) string {
	var uris []string
	for _, p := range r.providersFor(from) {
		uris = append(uris, p.uri)
	}
	text := ""
	if len(uris) > 0 {
		text = ", and that alias is not in " + strings.Join(slices.Compact(uris), " or ")
	}
	if !keys.ClearText.In(from) || !keys.ClearText.In(r) {
		text += "; " + keys.ClearText.Name + " forbids a plain value"
	}
	return text
}

var (
	// storeSecret matches the settings that file systems ask providers for.
	storeSecret = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^fs\.(s3a?|gs|azure)\..*(\.key|\.key\.id|\.token|password|\.secret|\.client\.id)$|^fs\.azure\.(account\.(key|oauth2)|sas)\.|(?i:^fs\.s3\.aws(AccessKeyId|SecretAccessKey)$)|^fs\.gs\.auth\.service\.account\.email$`)
	})
	// storeProviders matches the keys that name more providers, for S3 or for one bucket.
	storeProviders = regexp.MustCompile(`^(fs\.s3a\.(?:bucket\..+\.)?)security\.credential\.provider\.path$`)
)

// withStoreSecrets puts what the providers have for file systems in the place of the plain values.
func (r *reader) withStoreSecrets(values map[string]string) map[string]string {
	maps.DeleteFunc(values, func(key, _ string) bool { return storeSecret().MatchString(key) && !keys.ClearText.In(r) })
	if r.storeSecrets == nil {
		r.storeSecrets = map[string]string{}
		r.takeStoreSecrets(keys.CredentialProviders, "fs.s3a.")
		for _, key := range slices.Backward(slices.Sorted(maps.Keys(r.Prefixed("fs.s3a.")))) { // so buckets' come last, and win
			if match := storeProviders.FindStringSubmatch(key); match != nil {
				r.takeStoreSecrets(keys.CredentialProviders.Named(key), match[1])
			}
		}
	}
	maps.Copy(values, r.storeSecrets)
	return values
}

// takeStoreSecrets only warns of a provider that it cannot read, since most nodes need nothing of it.
func (r *reader) takeStoreSecrets(list keys.Setting[[]string], s3Prefix string) {
	for _, uri := range slices.Backward(list.In(r)) {
		store, err := r.credentialStore(provided{uri: uri, in: r.Config})
		for _, alias := range slices.DeleteFunc(store.Aliases(), func(alias string) bool { return !storeSecret().MatchString(alias) }) {
			key := alias
			if !strings.HasPrefix(alias, "fs.s3a.bucket.") {
				key = strings.Replace(alias, "fs.s3a.", s3Prefix, 1)
			}
			if err == nil {
				r.storeSecrets[key], _, err = store.Secret(alias)
			}
		}
		if err != nil {
			r.lacksStoreSecrets = true
			r.advise(r.Origin(list.Name)+": object stores get no key from "+uri+" of "+list.Name+": "+err.Error(), providerRemedy)
		}
	}
}
