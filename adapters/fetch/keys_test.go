package fetch

import (
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"bobbin/adapters/settings/keys"
)

// sourceOf joins the code beneath some folders of the adapters, without the tests and the lists that are on trial.
func sourceOf(t *testing.T, folders ...string) (source string) {
	t.Helper()
	adapters := os.DirFS("..")
	for _, folder := range folders {
		err := fs.WalkDir(adapters, folder, func(name string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") || name == "fetch/keys.go" {
				return err
			}
			content, err := fs.ReadFile(adapters, name)
			source += string(content)
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	return source
}

// "config check" calls a key honoured on the word of Reads, so that must agree with the code.
func TestReadsKnowsJustTheKeysThatTheCodeNames(t *testing.T) {
	accountedFor := []string{
		"fs.defaultFS", "fs.default.name", "dfs.namenode.kerberos.principal", // the settings' reader asks for them by name
		"fs.s3a.", "fs.s3.", "fs.gs.", "fs.azure.",
	}
	var named []string
	for _, match := range regexp.MustCompile(`"((?:d?fs|hadoop\.security\.key)\.[a-z][\w.-]*)"`).FindAllStringSubmatch(sourceOf(t, "fetch", "internal", "aggregator", "sharedcache"), -1) {
		named = append(named, strings.TrimSuffix(match[1], "."))
		if !Reads(match[1]) && !slices.Contains(accountedFor, match[1]) {
			t.Errorf("the code reads %s; declare it", match[1])
		}
	}
	for _, key := range keys.HDFSKeys() {
		if !slices.Contains(named, strings.TrimSuffix(key, ".*")) {
			t.Errorf("no code reads %s; remove its declaration", key)
		}
	}
	for _, match := range regexp.MustCompile(`settings\.(?:Get|Bool|List)\("(.*?)"`).FindAllStringSubmatch(sourceOf(t, "internal/objects/internal/s3"), -1) {
		if !Reads("fs.s3a."+match[1]) || !Reads("fs.s3a.bucket.a.b."+match[1]) {
			t.Errorf("the code reads fs.s3a.%s; declare it", match[1])
		}
	}
	for _, match := range regexp.MustCompile(`a\.(?:get|flag)\("(.*?)"`).FindAllStringSubmatch(sourceOf(t, "internal/objects/internal/azure"), -1) {
		if !Reads("fs.azure."+match[1]+".account.blob.example") && !strings.HasPrefix(match[1], "encryption.") {
			t.Errorf("the code reads fs.azure.%s; declare it", match[1])
		}
	}
	for _, match := range regexp.MustCompile(`settings\.(?:Get|Bool)\("(.*?)"`).FindAllStringSubmatch(sourceOf(t, "internal/objects/internal/gcs"), -1) {
		if !Reads("google.cloud."+match[1]) && !strings.HasPrefix(match[1], "encryption.") {
			t.Errorf("the code reads fs.gs.%s; declare it", match[1])
		}
	}
}
