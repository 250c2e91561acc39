package archive

import (
	"archive/zip"
	"encoding/binary"
	"hash/crc32"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

const (
	creatorDOS       = 0 // also what Windows and Java write
	creatorUnknown   = 255
	extraUnicodePath = 0x7075
)

// zipName returns the name that an entry had where it was packed. A name from
// Unix is kept byte for byte; one from DOS or Windows may need translating.
func zipName(header *zip.FileHeader) string {
	// Some tools add a field beside a legacy name, with a version, that name's checksum, and its spelling in UTF-8.
	field := extraField(header, extraUnicodePath)
	if len(field) > 5 && field[0] == 1 && binary.LittleEndian.Uint32(field[1:]) == crc32.ChecksumIEEE([]byte(header.Name)) {
		return string(field[5:])
	}
	if header.CreatorVersion>>8 == creatorDOS && !utf8.ValidString(header.Name) {
		if decoded, err := charmap.CodePage437.NewDecoder().String(header.Name); err == nil {
			return decoded
		}
	}
	return header.Name
}

// extraField returns the content of a header's first field with a tag, or nil.
func extraField(header *zip.FileHeader, tag uint16) []byte {
	le := binary.LittleEndian
	for extra := header.Extra; len(extra) >= 4; {
		end := 4 + int(le.Uint16(extra[2:]))
		if end > len(extra) {
			break
		}
		if le.Uint16(extra) == tag {
			return extra[4:end]
		}
		extra = extra[end:]
	}
	return nil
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
