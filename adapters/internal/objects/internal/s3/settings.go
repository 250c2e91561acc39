package s3

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"bobbin/adapters/internal/fsconf"
	"bobbin/adapters/settings/keys"
)

const (
	keyPrefix    = "fs.s3a."
	bucketPrefix = keyPrefix + "bucket."
)

// options are all that a bucket can be told. No other key reaches one.
var options = keys.S3Options()

// emrOptions has the option that each of EMRFS's keys stands for.
var emrOptions = map[string]string{
	"fs.s3.endpoint": "endpoint", "fs.s3.awsAccessKeyId": "access.key", "fs.s3.awsSecretAccessKey": "secret.key",
	"fs.s3.customAWSCredentialsProvider": providersKey, "fs.s3.serverSideEncryption.kms.keyId": "encryption.key",
}

// emrSettings translates the keys of Amazon's own connector.
func emrSettings(site fsconf.Settings) fsconf.Settings {
	settings := fsconf.Settings{}
	for key, option := range emrOptions {
		// A credential store has its aliases in lower case.
		if value := cmp.Or(site.Get(strings.ToLower(key)), site.Get(key)); value != "" {
			settings[option] = value
		}
	}
	if settings["access.key"] != "" && settings[providersKey] == "" {
		settings[providersKey] = "SimpleAWSCredentialsProvider"
	}
	switch sealed := site.Bool("fs.s3.enableServerSideEncryption", false); {
	case site.Bool("fs.s3.cse.enabled", false):
		settings["encryption.algorithm"] = "CSE"
	case sealed && settings["encryption.key"] != "":
		settings["encryption.algorithm"] = "SSE-KMS"
	case sealed:
		settings["encryption.algorithm"] = "AES256"
	}
	return settings
}

// settingsOf returns a bucket's options, of which its own hide the general ones.
func settingsOf(scheme, bucket string, site fsconf.Settings) fsconf.Settings {
	settings := site.Under(keyPrefix)
	if scheme == "s3" && !strings.HasSuffix(site.Get("fs.s3.impl"), ".S3AFileSystem") {
		maps.Copy(settings, emrSettings(site))
	}
	maps.Copy(settings, site.Under(bucketPrefix+bucket+"."))
	maps.DeleteFunc(settings, func(option, _ string) bool { return !slices.Contains(options, option) })
	return settings
}

// Reads reports whether a key is an option of every bucket, or of one.
func Reads(key string) bool {
	return slices.Contains(keys.EMRKeys(), key) || slices.ContainsFunc(options, func(option string) bool { return sets(key, option) })
}

func sets(key, option string) bool {
	return key == keyPrefix+option || strings.HasPrefix(key, bucketPrefix) && strings.HasSuffix(key, "."+option)
}

// CheckProviders returns, by key, why a list of credential providers cannot be followed to its end.
func CheckProviders(site fsconf.Settings) map[string]error {
	faults := map[string]error{}
	for key := range site {
		if !sets(key, providersKey) {
			continue
		}
		origins, err := originsOf(site.List(key))
		if err != nil && !slices.Contains(origins, instance) && !slices.Contains(origins, anonymous) {
			faults[key] = err
		}
	}
	return faults
}
