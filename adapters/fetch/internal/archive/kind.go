package archive

import (
	"bytes"

	"bobbin/adapters/fetch/internal/codec"
	"bobbin/adapters/fetch/internal/lzw"
)

const (
	tarKind = "a tar archive"
	zipKind = "a zip archive"
)

// kinds are what files turn out to be that have an archive's name.
var kinds = []struct {
	name  string
	at    int
	magic string
}{
	{zipKind, 0, localSignature},
	{zipKind, 0, endSignature},
	{"compressed by gzip", 0, gzipMagic},
	{tarKind, 257, "ustar"}, // before those that a first entry's name could pass for
	{"compressed by compress", 0, lzw.Magic},
	{"compressed by pack", 0, codec.PackMagic},
	{"compressed by SCO's LZH", 0, codec.LZHMagic},
	{"compressed by bzip2", 0, "BZh"},
	{"compressed by xz", 0, "\xfd7zXZ\x00"},
	{"compressed by lzma", 0, "\x5d\x00\x00"},
	{"compressed by lzip", 0, "LZIP"},
	{"compressed by lzop", 0, "\x89LZO"},
	{"compressed by lz4", 0, "\x04\x22\x4d\x18"},
	{"compressed by zstd", 0, zstdMagic},
	{"a 7z archive", 0, "7z\xbc\xaf\x27\x1c"},
	{"a RAR archive", 0, "Rar!\x1a\x07"},
	{"a cpio archive", 0, "07070"},
	{"a cpio archive", 0, "\xc7\x71"},
	{"a web page or XML", 0, "<"},
}

// kindOf goes by a file's first block. It returns "" for none that it knows.
func kindOf(head []byte) string {
	for _, kind := range kinds {
		if bytes.HasPrefix(head[min(kind.at, len(head)):], []byte(kind.magic)) {
			return kind.name
		}
	}
	return ""
}
