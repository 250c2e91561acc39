package archive

import (
	"archive/zip"
	"encoding/binary"
	"hash/crc32"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

const (
	creatorDOS       = 0 // also what Windows and Java write
	extraUnicodePath = 0x7075
)

// zipName returns the name that an entry had where it was packed. A name from
// Unix is kept byte for byte; one from DOS or Windows may need translating.
func zipName(header *zip.FileHeader) string {
	name := header.Name
	if unicode, ok := unicodePath(header); ok {
		name = unicode
	}
	if header.CreatorVersion>>8 != creatorDOS {
		return name
	}
	if !utf8.ValidString(name) {
		if decoded, err := charmap.CodePage437.NewDecoder().String(name); err == nil {
			name = decoded
		}
	}
	if !strings.Contains(name, "/") {
		name = strings.ReplaceAll(name, `\`, "/")
	}
	return name
}

// unicodePath returns the UTF-8 spelling that some tools add beside a legacy name.
func unicodePath(header *zip.FileHeader) (string, bool) {
	le := binary.LittleEndian
	for extra := header.Extra; len(extra) >= 4; {
		tag, end := le.Uint16(extra), 4+int(le.Uint16(extra[2:]))
		if end > len(extra) {
			break
		}
		// The field holds a version, the legacy name's checksum, and the name.
		field := extra[4:end]
		if tag == extraUnicodePath && len(field) > 5 && field[0] == 1 &&
			le.Uint32(field[1:]) == crc32.ChecksumIEEE([]byte(header.Name)) {
			return string(field[5:]), true
		}
		extra = extra[end:]
	}
	return "", false
}

// zipTime reads a time without a zone, which archive/zip gives as UTC, as the
// local time that zip tools mean by it.
func zipTime(header *zip.FileHeader) time.Time {
	t := header.Modified
	if t.Location() != time.UTC {
		return t
	}
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, time.Local)
}
