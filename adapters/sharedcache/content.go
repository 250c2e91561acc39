package sharedcache

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
)

// chunkSize is that of a packet to a DataNode.
const chunkSize = 64 << 10

var errChanged = errors.New("the file changed during the upload")

// content is a local file, whose owner may rewrite it at any time.
type content struct {
	file     *os.File
	maxBytes int64
	// progress notes a step forward. It returns an error once the upload should end.
	progress func() error

	size     int64
	checksum string
}

// identify reads the file for the first time.
func (c *content) identify() error {
	info, err := c.file.Stat()
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return errors.New("only a regular file can be uploaded")
	}
	c.size = info.Size()
	if c.size > c.maxBytes {
		return fmt.Errorf("the local copy has grown to %d bytes since it was downloaded", c.size)
	}
	c.checksum, err = c.digest(io.Discard)
	return err
}

// copyTo fails unless the bytes that it wrote are those that were identified.
func (c *content) copyTo(to io.Writer) error {
	checksum, err := c.digest(to)
	if err == nil && checksum != c.checksum {
		return errChanged
	}
	return err
}

func (c *content) digest(to io.Writer) (string, error) {
	hash, buffer := sha256.New(), make([]byte, min(c.size, chunkSize))
	for offset := int64(0); offset < c.size; offset += chunkSize {
		chunk := buffer[:min(c.size-offset, chunkSize)]
		if err := c.progress(); err != nil {
			return "", err
		}
		if _, err := c.file.ReadAt(chunk, offset); errors.Is(err, io.EOF) {
			return "", errChanged
		} else if err != nil {
			return "", err
		}
		hash.Write(chunk)
		if _, err := to.Write(chunk); err != nil {
			return "", err
		}
	}
	return hex.EncodeToString(hash.Sum(nil)), c.progress()
}
