package s3

import (
	"bobbin/adapters/internal/dfs"

	"context"
	"crypto/md5"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"path"
	"strings"

	"github.com/minio/minio-go/v7"

	"bobbin/adapters/fetch/internal/source"
)

// openObject takes the status from the download itself, so the two cannot differ.
func (b *bucket) openObject(ctx context.Context, key string) (source.Node, error) {
	var options minio.GetObjectOptions
	if b.verifies {
		// The library's own check would not span a resumed download.
		options.Set("X-Amz-Checksum-Mode", "ENABLED")
	}
	body, found, header, err := b.client.GetObject(ctx, b.name, key, options)
	if err != nil {
		return nil, explain(err)
	}
	o := &source.File{Status: dfs.Describe(path.Base(key), 0o666, found.Size, found.LastModified)}
	o.Body = body
	if err := checkPlain(found, header); err != nil {
		o.Close()
		return nil, err
	}
	if b.verifies {
		o.Checksum = checksumOf(found, header)
	}
	if found.ETag != "" {
		o.Open = func(offset int64) (io.ReadCloser, error) { return b.resume(ctx, key, found.ETag, offset) }
	}
	return o, nil
}

func checkPlain(found minio.ObjectInfo, header http.Header) error {
	mediaType, _, _ := strings.Cut(found.ContentType, ";")
	switch {
	case found.Size <= 0 && (found.ETag == "" || mediaType == "application/x-directory" || mediaType == "httpd/unix-directory"):
		return fs.ErrNotExist // stores that have real directories answer for them too
	case found.Size < 0:
		return errors.New("the store gives no length, so a broken download would look whole")
	case header.Get("X-Amz-Meta-X-Amz-Key") != "", header.Get("X-Amz-Meta-X-Amz-Key-V2") != "", header.Get("X-Amz-Meta-X-Amz-3") != "":
		return errors.New("the object has client-side encryption, which is not supported")
	default:
		return nil
	}
}

func (b *bucket) resume(ctx context.Context, key, tag string, offset int64) (io.ReadCloser, error) {
	var options minio.GetObjectOptions
	options.Set("Range", fmt.Sprintf("bytes=%d-", offset))
	options.Set("If-Match", `"`+tag+`"`)
	body, found, header, err := b.client.GetObject(ctx, b.name, key, options)
	switch {
	case err != nil:
		err = explain(err)
	case found.ETag != tag:
		err = errors.Join(source.ErrChanged, body.Close())
	case offset > 0 && !strings.HasPrefix(header.Get("Content-Range"), fmt.Sprintf("bytes %d-", offset)):
		err = errors.Join(errors.New("the store did not send the rest"), body.Close())
	default:
		return body, nil
	}
	return nil, fmt.Errorf("the connection broke after %d bytes: %w", offset, err)
}

var checksumTypes = []minio.ChecksumType{
	minio.ChecksumCRC64NVME, minio.ChecksumCRC32C, minio.ChecksumCRC32, minio.ChecksumSHA256, minio.ChecksumSHA1,
}

// checksumOf returns a checksum of the whole object, or nil. One of an upload's parts ends in -N, and so does not decode.
func checksumOf(found minio.ObjectInfo, header http.Header) *source.Checksum {
	for _, kind := range checksumTypes {
		want, err := base64.StdEncoding.DecodeString(header.Get(kind.Key()))
		if err == nil && len(want) == kind.RawByteLen() && found.ChecksumMode != minio.ChecksumCompositeMode.String() {
			return &source.Checksum{Name: kind.String(), Hash: kind.Hasher(), Want: want}
		}
	}
	// Under any encryption but the store's own, the ETag is not the content's MD5.
	encryption := header.Get("X-Amz-Server-Side-Encryption")
	if want, err := hex.DecodeString(found.ETag); err == nil && len(want) == md5.Size && (encryption == "" || encryption == "AES256") {
		return &source.Checksum{Name: "ETag", Hash: md5.New(), Want: want}
	}
	return nil
}
