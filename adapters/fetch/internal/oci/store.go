package oci

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"bobbin/domain/images"
)

const mostTagBytes = 64 << 20

// HashOfTag reads runC's list, whose lines are TAG,TAG:HASH. It returns "" for a tag that has none. The last line counts.
func HashOfTag(list io.Reader, tag string) (hash string, _ error) {
	bounded := &io.LimitedReader{R: list, N: mostTagBytes + 1}
	lines := bufio.NewScanner(bounded)
	lines.Buffer(nil, images.MostConfigBytes)
	for lines.Scan() {
		line, _, _ := strings.Cut(lines.Text(), "#")
		at := strings.LastIndexByte(line, ':')
		if listed := strings.TrimSpace(line[at+1:]); at >= 0 && images.IsHash(listed) && slices.Contains(strings.Split(line[:at], ","), tag) {
			hash = listed
		}
	}
	switch {
	case bounded.N == 0:
		return "", fmt.Errorf("it has more than %d bytes", mostTagBytes)
	case errors.Is(lines.Err(), bufio.ErrTooLong):
		return "", fmt.Errorf("it has a line of more than %d bytes", images.MostConfigBytes)
	default:
		return hash, lines.Err()
	}
}

// StoredParts returns the digests in a manifest of runC's store. Hadoop does not require that its name be its digest.
func StoredParts(manifest io.Reader) ([]string, error) {
	var d document
	if err := decode(manifest, &d); err != nil {
		return nil, err
	}
	return d.parts()
}
