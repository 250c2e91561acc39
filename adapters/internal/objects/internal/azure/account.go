package azure

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"bobbin/adapters/internal/fsconf"
	"bobbin/adapters/internal/objects/bucket"
	"bobbin/adapters/settings/keys"
)

const (
	keyPrefix = "fs.azure."
	// These begin no settings: they hold what [DecryptKeys] has found, by the name of the setting that has the encrypted key.
	decryptedPrefix, faultPrefix = "azure.decrypted.", "azure.fault."
	shellProvider                = "ShellDecryptionKeyProvider"
)

// account reads the settings of one container.
type account struct {
	site                  fsconf.Settings
	container, host, name string
	isWASB                bool
}

// keyOf returns the setting that gives an option: the container's, or else the account's, or else that of all.
func (a account) keyOf(option string) string {
	for _, suffix := range []string{"." + a.container + "." + a.host, "." + a.host, "." + strings.ToLower(a.host)} {
		if a.site.Get(keyPrefix+option+suffix) != "" {
			return keyPrefix + option + suffix
		}
	}
	return keyPrefix + option
}

func (a account) get(option string) string { return a.site.Get(a.keyOf(option)) }

func (a account) flag(option string, fallback bool) bool {
	return a.site.Bool(a.keyOf(option), fallback)
}

// Reads reports whether a key is an option of every account, or of one.
func Reads(key string) bool {
	return slices.ContainsFunc(keys.AzureKeys(), func(option string) bool {
		return keys.Matches(option, key) || strings.HasPrefix(key, option+".")
	})
}

// DecryptKeys has the site's script decrypt each key whose account may have it as its provider.
func DecryptKeys(site fsconf.Settings, run func(command []string) ([]byte, error)) {
	const accountKey = keyPrefix + "account.key"
	for _, key := range slices.Sorted(maps.Keys(site)) {
		host := strings.TrimPrefix(key, accountKey+".")
		provider := cmp.Or(site.Get(keyPrefix+"account.keyprovider."+host), site.Get(keyPrefix+"account.keyprovider"))
		if host == key && key != accountKey || bucket.ClassName(provider) != shellProvider {
			continue
		}
		script := strings.Fields(site[keyPrefix+"shellkeyprovider.script"])
		if len(script) == 0 {
			site[faultPrefix+key] = "it is not set"
		} else if output, err := run(append(script, site.Get(key))); err != nil {
			site[faultPrefix+key] = err.Error()
		} else {
			site[decryptedPrefix+key] = string(output)
		}
	}
}
