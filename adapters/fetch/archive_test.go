package fetch_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"bobbin/domain"
)

func TestArchiveEntries(t *testing.T) {
	long := strings.Repeat("n", 200)
	cases := map[string]struct {
		members []member
		want    listing
	}{
		"no entries": {nil, listing{}},
		"dot prefixes": {
			[]member{{name: "./"}, {name: "./d/"}, {name: "./d//f", content: "1"}},
			listing{"d": isDir, "d/f": "1"},
		},
		"leading slash": {[]member{{name: "/f", content: "1"}}, listing{"f": "1"}},
		"directories missing or late": {
			[]member{{name: "a/b/f", content: "1"}, {name: "a/"}, {name: "empty/"}},
			listing{"a": isDir, "a/b": isDir, "a/b/f": "1", "empty": isDir},
		},
		"odd names": {
			[]member{{name: long + "/" + long}, {name: "caf\xe9"}, {name: `d/a\b %20 雪`}, {name: "..x"}, {name: ".spool"}},
			listing{long: isDir, long + "/" + long: "", "caf\xe9": "", "d": isDir, `d/a\b %20 雪`: "", "..x": "", ".spool": ""},
		},
		"the last duplicate wins": {
			[]member{{name: "f", content: "older"}, {name: "f", content: "new"}, {name: "d"}, {name: "d/"}, {name: "e/"}, {name: "e"}},
			listing{"f": "new", "d": isDir, "e": ""},
		},
		"links may point anywhere": {
			[]member{{name: "python", symlink: "/usr/bin/python3"}, {name: "up", symlink: "../.."}},
			listing{"python": "-> /usr/bin/python3", "up": "-> ../.."},
		},
		"entries follow links that stay inside": {
			[]member{{name: "lib/"}, {name: "lib64", symlink: "lib"}, {name: "lib64/x/f", content: "1"}},
			listing{"lib": isDir, "lib64": "-> lib", "lib/x": isDir, "lib/x/f": "1"},
		},
		"a replaced link leads to its new target": {
			[]member{{name: "l", symlink: "."}, {name: "d/"}, {name: "l/l", symlink: "d"}, {name: "l/f"}},
			listing{"l": "-> d", "d": isDir, "d/f": ""},
		},
	}
	for name, c := range cases {
		for file, pack := range packers {
			t.Run(name+"/"+file, func(t *testing.T) {
				run(t, archiveRequest(t, file, pack(t, c.members...))).wantTree(t, c.want)
			})
		}
	}
}

func TestArchiveKeepsModificationTimes(t *testing.T) {
	for file, pack := range packers {
		got := run(t, archiveRequest(t, file, pack(t,
			member{name: "./"}, member{name: "d/"}, member{name: "d/f"}, member{name: "g"}, member{name: "d/later/f"})))
		check(t, got.err)
		for _, name := range []string{".", "d", "d/f", "g"} {
			if modified := lstat(t, got.path, name).ModTime(); !modified.Equal(packedAt) {
				t.Errorf("%s: %s was modified at %v, want %v", file, name, modified, packedAt)
			}
		}
	}
}

func TestSuffixDecidesWhatIsUnpacked(t *testing.T) {
	f := member{name: "f", content: "1"}
	zipped, tarred := zipOf(t, f), tarOf(t, f)
	for name, content := range map[string][]byte{"a.JAR": zipped, "a.Zip": zipped, "a.TAR": tarred, "a.Tar.GZ": gzipOf(t, tarred)} {
		run(t, archiveRequest(t, name, content)).wantTree(t, listing{"f": "1"})
	}
	run(t, archiveRequest(t, "a.whl", zipped)).wantTree(t, listing{".": string(zipped)})

	asFile := archiveRequest(t, "a.zip", zipped)
	asFile.Source.Type = domain.File
	run(t, asFile).wantTree(t, listing{".": string(zipped)})
}

// The output of real archivers is held against Hadoop's node in scenarios/hadoop/archives.
func TestHolesAndHardLinksTakeNoRoom(t *testing.T) {
	work := t.TempDir()
	shell(t, work, `
		mkdir src; cd src; echo tool > tool; ln tool hard
		truncate -s 2M sparse && echo middle >> sparse && truncate -s 4M sparse
		tar --format=gnu --sparse -cf ../gnu.tar .
		for version in 0.0 0.1 1.0; do tar --format=pax --sparse --sparse-version=$version -cf ../pax$version.tar .; done`)
	for _, name := range []string{"gnu.tar", "pax0.0.tar", "pax0.1.tar", "pax1.0.tar"} {
		got := run(t, requestFor(filepath.Join(work, name), domain.Archive))
		got.wantTree(t, list(t, filepath.Join(work, "src")))
		if !os.SameFile(lstat(t, got.path, "hard"), lstat(t, got.path, "tool")) {
			t.Errorf("%s: the hard link became a copy", name)
		}
		stat, _ := lstat(t, got.path, "sparse").Sys().(*syscall.Stat_t)
		if stat.Blocks*512 > 1<<20 || got.size > 1<<20 {
			t.Errorf("%s: holes were filled: %d blocks, and %d bytes reported", name, stat.Blocks, got.size)
		}
	}
}

func TestSizeCountsWhatRemains(t *testing.T) {
	got := run(t, archiveRequest(t, "a.tar", tarOf(t,
		member{name: "f", content: "replaced"}, member{name: "f", content: "123"},
		member{name: "g", hardlink: "./f"}, member{name: "h", content: "45"})))
	got.wantTree(t, listing{"f": "123", "g": "123", "h": "45"})
	if got.size != 5 {
		t.Errorf("got %d bytes, want 5", got.size)
	}
}

func TestTarFraming(t *testing.T) {
	tarred := tarOf(t, member{name: "f", content: "1"})
	for name, content := range map[string][]byte{
		"two-members.tgz":   slices.Concat(gzipOf(t, tarred[:700]), gzipOf(t, tarred[700:])),
		"padded.tgz":        slices.Concat(gzipOf(t, tarred), make([]byte, 7)),
		"compressed.tar":    gzipOf(t, tarred),
		"uncompressed.tgz":  tarred,
		"one-end-block.tar": tarred[:len(tarred)-512],
	} {
		t.Run(name, func(t *testing.T) { run(t, archiveRequest(t, name, content)).wantTree(t, listing{"f": "1"}) })
	}
}

func TestZipsFromWindows(t *testing.T) {
	legacy, unicode := "\x90\xe1", "雪"
	extra := binary.LittleEndian.AppendUint32([]byte{0x75, 0x70, byte(5 + len(unicode)), 0, 1}, crc32.ChecksumIEEE([]byte(legacy)))
	got := run(t, archiveRequest(t, "a.zip", zipOfHeaders(t,
		&zip.FileHeader{Name: "caf\x82"},
		&zip.FileHeader{Name: legacy, Extra: append(extra, unicode...)},
		&zip.FileHeader{Name: `dir\`},
		&zip.FileHeader{Name: `dir\f`, ModifiedDate: 41<<9 | 3<<5 | 4, ModifiedTime: 5 << 11}))) //nolint:staticcheck // the only way to omit the zone
	got.wantTree(t, listing{"café": "", unicode: "", "dir": isDir, "dir/f": ""})
	if modified, want := lstat(t, got.path, "dir/f").ModTime(), time.Date(2021, 3, 4, 5, 0, 0, 0, time.Local); !modified.Equal(want) {
		t.Errorf("modified at %v, want %v", modified, want)
	}
}

func TestPattern(t *testing.T) {
	jar := zipOf(t, member{name: "lib/"}, member{name: "lib/empty/"}, member{name: "lib/a.jar", content: "a"},
		member{name: "x/lib/b"}, member{name: "libx"}, member{name: "job.jar", content: "impostor"})
	request := archiveRequest(t, "job.jar", jar)
	request.Source.Type = domain.Pattern
	for pattern, want := range map[string]listing{
		"(?:classes/|lib/).*": {"lib": isDir, "lib/a.jar": "a"},
		"lib|libx":            {"libx": ""},
		"lib":                 {},
		"":                    {"lib": isDir, "lib/a.jar": "a", "x": isDir, "x/lib": isDir, "x/lib/b": "", "libx": ""},
	} {
		request.Source.Pattern, want["job.jar"] = pattern, string(jar)
		run(t, request).wantTree(t, want)
	}
	for _, pattern := range []string{"(?!lib).*", "[a-z&&[^l]].*"} {
		request.Source.Pattern = pattern
		run(t, request).wantError(t, pattern, "not supported")
	}

	request = archiveRequest(t, "a.zip", zipOf(t, member{name: "f"}))
	request.Source.Type, request.Source.Pattern = domain.Pattern, "nothing"
	run(t, request).wantTree(t, listing{"f": ""})
}

func TestEntriesCannotLeave(t *testing.T) {
	// The fetch's directory will be a sibling of this one.
	outside := t.TempDir()
	check(t, os.WriteFile(filepath.Join(outside, "victim"), []byte("intact"), 0o600))
	relative := "../../" + filepath.Base(outside)
	intact := func(t *testing.T, got outcome) {
		t.Helper()
		outcome{dir: outside, path: outside}.wantTree(t, listing{"victim": "intact"})
		if stat, _ := lstat(t, outside, "victim").Sys().(*syscall.Stat_t); stat.Nlink != 1 || stat.Mode&0o777 != 0o600 {
			t.Errorf("the file outside has %d links and mode %o", stat.Nlink, stat.Mode)
		}
		if entries, _ := os.ReadDir(got.dir); len(entries) != 1 {
			t.Errorf("%v lie beside the resource", entries)
		}
	}

	for _, members := range [][]member{
		{{name: "../sibling"}},
		{{name: "d/../" + relative + "/victim"}},
		{{name: "/" + relative + "/new/"}},
		{{name: "l", symlink: outside}, {name: "l/victim"}},
		{{name: "l", symlink: relative}, {name: "l/new/f"}},
		{{name: "l", symlink: "."}, {name: "l/up", symlink: ".."}, {name: "up/sibling"}},
		{{name: "h", hardlink: relative + "/victim"}},
		{{name: "l", symlink: outside}, {name: "h", hardlink: "l/victim"}},
	} {
		for file, pack := range packers {
			if file == "a.zip" && members[len(members)-1].hardlink != "" {
				continue
			}
			got := run(t, archiveRequest(t, file, pack(t, members...)))
			got.wantError(t, members[len(members)-1].name, "leads outside")
			intact(t, got)
		}
	}

	for file, pack := range packers {
		got := run(t, archiveRequest(t, file, pack(t,
			member{name: "f", symlink: outside + "/victim"}, member{name: "f", content: "replaces the link"},
			member{name: "d", symlink: outside}, member{name: "d/"}, member{name: "d/victim"})))
		got.wantTree(t, listing{"f": "replaces the link", "d": isDir, "d/victim": ""})
		intact(t, got)
	}
}

// Hadoop cannot tell a cut between entries from a writer that left out the end, nor can anyone.
func TestEveryCutWithinAnEntryFails(t *testing.T) {
	long := strings.Repeat("n", 150)
	members := []member{{name: "f", content: "first"}, {name: long, content: "second"}}
	deflated := zipBy(t, func(w *zip.Writer) {
		for _, m := range members {
			content, err := w.Create(m.name)
			check(t, err)
			_, err = io.WriteString(content, m.content)
			check(t, err)
		}
	})
	tarred := tarOf(t, members...)
	for file, c := range map[string]struct {
		whole []byte
		// between is where the first entry ends, and end where the second does.
		between, end, step int
	}{
		"a.tar": {tarred, 1024, len(tarred) - 1024, 64},
		"a.tgz": {gzipOf(t, tarred), -1, len(gzipOf(t, tarred)), 1},
		"a.zip": {deflated, bytes.LastIndex(deflated, []byte("PK\x03\x04")), bytes.Index(deflated, []byte("PK\x01\x02")), 1},
	} {
		for length := max(c.step, 3); length < c.end; length += c.step {
			if got := run(t, archiveRequest(t, file, c.whole[:length])); length == c.between {
				got.wantTree(t, listing{"f": "first"})
			} else {
				got.wantError(t, "truncated")
			}
		}
		run(t, archiveRequest(t, file, c.whole[:c.end])).wantTree(t, listing{"f": "first", long: "second"})
	}
}

func TestBadArchives(t *testing.T) {
	flip := func(content []byte, at int) []byte {
		content = slices.Clone(content)
		content[at] ^= 1
		return content
	}
	tarHeader := func(header tar.Header) []byte {
		var packed bytes.Buffer
		check(t, tar.NewWriter(&packed).WriteHeader(&header))
		return packed.Bytes()
	}
	f := member{name: "f", content: "payload"}
	zipped, gzipped := zipOf(t, f), gzipOf(t, tarOf(t, f))
	for name, c := range map[string]struct {
		content []byte
		want    string
	}{
		"checksum.tgz":  {flip(gzipped, len(gzipped)-6), "corrupt: gzip: invalid checksum"},
		"header.tar":    {flip(tarOf(t, f), 0), "corrupt"},
		"checksum.zip":  {flip(zipped, bytes.Index(zipped, []byte("payload"))), `corrupt: "f"`},
		"text.jar":      {[]byte("not a jar"), "no zip archive"},
		"password.zip":  {zipOfHeaders(t, &zip.FileHeader{Name: "f", Flags: 1}), "encrypted"},
		"lzma.zip":      {zipOfHeaders(t, &zip.FileHeader{Name: "f", Method: 14}), "compression method, 14"},
		"huge.zip":      {zipOfHeaders(t, &zip.FileHeader{Name: "f", UncompressedSize64: 1 << 63}), "too large"},
		"huge.tar":      {tarHeader(tar.Header{Name: "f", Size: 1 << 40}), "too large"},
		"device.tar":    {tarHeader(tar.Header{Name: "f", Typeflag: tar.TypeChar}), "device"},
		"orphan.tar":    {tarOf(t, member{name: "h", hardlink: "f"}), `hard link to "f"`},
		"dangling.tar":  {tarOf(t, member{name: "l", symlink: "gone"}, member{name: "l/f"}), "link to nothing"},
		"loop.tar":      {tarOf(t, member{name: "l", symlink: "l"}, member{name: "l/f"}), "too many levels"},
		"not-a-dir.tar": {tarOf(t, f, member{name: "f/g"}), "not a directory"},
		"deep.tar":      {tarOf(t, member{name: strings.Repeat("d/", 3000) + "f"}), "too long"},
	} {
		t.Run(name, func(t *testing.T) { run(t, archiveRequest(t, name, c.content)).wantError(t, c.want) })
	}
}

// manyDeflated has files of all sizes, the last third of which replace the first.
func manyDeflated(t *testing.T) (packed []byte, want listing) {
	t.Helper()
	want = listing{}
	return zipBy(t, func(w *zip.Writer) {
		for i := range 300 {
			name := fmt.Sprint("f", i%200)
			want[name] = strings.Repeat(fmt.Sprintln("line", i), 1<<(i%18)/2)
			content, err := w.Create(name)
			check(t, err)
			_, err = io.WriteString(content, want[name])
			check(t, err)
		}
	}), want
}

func TestEntriesThatAreInflatedSideBySideKeepTheirOwnBytes(t *testing.T) {
	packed, want := manyDeflated(t)
	got := run(t, archiveRequest(t, "a.zip", packed))
	got.wantTree(t, want)
	if size := len(strings.Join(slices.Collect(maps.Values(want)), "")); got.size != int64(size) {
		t.Errorf("its size is %d, want %d", got.size, size)
	}
}

func TestTheFirstDamagedEntryIsNamedAndNoFileStaysOpen(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // which would close them
	for _, first := range []int{0, 17, 199} {        // a small one, a large one, and the last before any is replaced
		packed, _ := manyDeflated(t)
		index, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
		check(t, err)
		for _, member := range index.File[first:] {
			offset, err := member.DataOffset()
			check(t, err)
			packed[offset+int64(member.CompressedSize64)+4] ^= 1 // the checksum, which follows the data and a signature
		}
		got := run(t, archiveRequest(t, "a.zip", packed))
		got.wantError(t, fmt.Sprintf(`corrupt: "f%d": zip: checksum error`, first))
		descriptors, err := filepath.Glob("/proc/self/fd/*")
		check(t, err)
		for _, descriptor := range descriptors {
			if name, _ := os.Readlink(descriptor); strings.HasPrefix(name, got.dir) {
				t.Errorf("%s is still open", name)
			}
		}
	}
}

func BenchmarkUnpack20000Files(b *testing.B) {
	members := make([]member, 20_000)
	for i := range members {
		members[i] = member{
			name:    fmt.Sprintf("env/lib/python3/site-packages/package%d/module%d.py", i/20, i),
			content: strings.Repeat(fmt.Sprintln("line", i), 200),
		}
	}
	for file, pack := range packers {
		b.Run(file, func(b *testing.B) {
			request := archiveRequest(b, file, pack(b, members...))
			for b.Loop() {
				check(b, run(b, request).err)
			}
		})
	}
}
