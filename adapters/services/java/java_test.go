package java

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"bobbin/ports"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestTheJarIsOfTheSourcesAndForJava8(t *testing.T) {
	const java8 = 52
	jar, err := zip.NewReader(bytes.NewReader(hostJar), int64(len(hostJar)))
	must(t, err)
	sources, _ := fs.Glob(os.DirFS("src"), "bobbin/*.java")
	if packed, _ := fs.Glob(jar, "bobbin/*.java"); len(sources) == 0 || !slices.Equal(packed, sources) {
		t.Fatalf("the jar has %q, and src has %q", packed, sources)
	}
	for _, name := range sources {
		source, err := os.ReadFile("src/" + name)
		must(t, err)
		if packed, _ := fs.ReadFile(jar, name); !bytes.Equal(packed, source) {
			t.Errorf(`%s has changed; run ".ci/task generate"`, name)
		}
		class, err := fs.ReadFile(jar, strings.TrimSuffix(name, ".java")+".class")
		must(t, err)
		if version := binary.BigEndian.Uint16(class[6:]); version != java8 {
			t.Errorf("%s has the class version %d", name, version)
		}
	}
}

func TestMissingJarsAreNamed(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(dir+"/host.JAR", hostJar, 0o644))
	must(t, os.WriteFile(dir+"/broken.jar", []byte("no archive"), 0o644))
	must(t, os.MkdirAll(dir+"/classes/a", 0o755))
	must(t, os.WriteFile(dir+"/classes/a/B.class", nil, 0o644))
	got := Missing(dir+"/gone/*::"+dir+"/*:"+filepath.Join(dir, "classes"), "bobbin.Host", "a.B", "a.C", Collector)
	if want := []string{"hadoop-yarn-server-timelineservice-*.jar", "the jar of a.C"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAJVMThatMisbehavesIsGivenUp(t *testing.T) {
	for replies, phrase := range map[string]string{
		"":                                     "has ended",
		`{"failure":"no class"}`:               "no class",
		"{}\n{}\n":                             "answered twice",
		`{"collector":{"app":"container_1"}}`:  "malformed",
		strings.Repeat(" ", longestReply+1):    "too long",
		`{"metadata":{"a":"not in base 64!"}}`: "malformed",
	} {
		err := readReplies(strings.NewReader(replies), make(chan reply, 1), func(ports.Collector) { t.Error("a collector is announced") })
		if !strings.Contains(err.Error(), phrase) {
			t.Errorf("%.40q: got %v, want %q", replies, err, phrase)
		}
	}
}

func FuzzReplies(f *testing.F) {
	f.Add(`{"metadata":{"a":"YQ=="}}` + "\n" + `{"collector":{"app":"application_1_0001","address":"h:1","token":{"identifier":"YQ=="}}}`)
	f.Fuzz(func(t *testing.T, replies string) {
		if readReplies(strings.NewReader(replies), make(chan reply, 1), func(ports.Collector) {}) == nil {
			t.Error("the replies end without a cause")
		}
	})
}
