package archive

import (
	"archive/zip"
	"bytes"
	"testing"
)

func FuzzZipNames(f *testing.F) {
	f.Add("", []byte("up\x07\x00\x01\x00\x00\x00\x00é"), uint16(0))
	f.Add("a\\\x82", []byte{}, uint16(3<<8))
	f.Fuzz(func(t *testing.T, name string, extra []byte, creator uint16) {
		got := zipName(&zip.FileHeader{Name: name, Extra: extra, CreatorVersion: creator})
		if creator>>8 != creatorDOS && got != name && !bytes.Contains(extra, []byte(got)) {
			t.Errorf("%q is nowhere in the header", got)
		}
	})
}
