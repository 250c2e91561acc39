package s3

import (
	"context"
	"crypto/md5"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strings"

	"github.com/minio/minio-go/v7"

	"bobbin/adapters/internal/objects/bucket"
)

func describe(key string, found minio.ObjectInfo) bucket.Object {
	label := found.Metadata.Get("X-Amz-Meta-" + bucket.LabelName)
	return bucket.Object{Key: key, Size: found.Size, Modified: found.LastModified, Version: found.ETag, Label: label}
}

func (s *store) Stat(ctx context.Context, key string) (bucket.Object, error) {
	found, err := s.client.StatObject(ctx, s.name, key, minio.StatObjectOptions{})
	if err != nil {
		return bucket.Object{}, explain(err)
	}
	return describe(key, found), checkPlain(found, found.Metadata)
}

// Open takes the status from the download itself, so the two cannot differ.
func (s *store) Open(ctx context.Context, key string) (bucket.Content, error) {
	var options minio.GetObjectOptions
	if s.verifies {
		// The library's own check would not span a resumed download.
		options.Set("X-Amz-Checksum-Mode", "ENABLED")
	}
	body, found, header, err := s.client.GetObject(ctx, s.name, key, options)
	if err != nil {
		return bucket.Content{}, explain(err)
	}
	if err := checkPlain(found, header); err != nil {
		return bucket.Content{}, errors.Join(err, body.Close())
	}
	content := bucket.Content{Object: describe(key, found), Body: body}
	if s.verifies {
		content.Checksum = checksumOf(found, header)
	}
	return content, nil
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

func (s *store) ReadFrom(ctx context.Context, object bucket.Object, offset int64) (io.ReadCloser, error) {
	var options minio.GetObjectOptions
	options.Set("Range", fmt.Sprintf("bytes=%d-", offset))
	options.Set("If-Match", `"`+object.Version+`"`)
	body, found, header, err := s.client.GetObject(ctx, s.name, object.Key, options)
	switch {
	case err != nil:
		return nil, explain(err)
	case found.ETag != object.Version:
		return nil, errors.Join(bucket.ErrChanged, body.Close())
	default:
		return bucket.Rest(body, header, offset)
	}
}

var checksumTypes = []minio.ChecksumType{
	minio.ChecksumCRC64NVME, minio.ChecksumCRC32C, minio.ChecksumCRC32, minio.ChecksumSHA256, minio.ChecksumSHA1,
}

// checksumOf returns a checksum of the whole object, or nil. One of an upload's parts ends in -N, and so does not decode.
func checksumOf(found minio.ObjectInfo, header http.Header) *bucket.Checksum {
	for _, kind := range checksumTypes {
		want, err := base64.StdEncoding.DecodeString(header.Get(kind.Key()))
		if err == nil && len(want) == kind.RawByteLen() && found.ChecksumMode != minio.ChecksumCompositeMode.String() {
			return &bucket.Checksum{Name: kind.String(), Hash: kind.Hasher(), Want: want}
		}
	}
	// Under any encryption but the store's own, the ETag is not the content's MD5.
	encryption := header.Get("X-Amz-Server-Side-Encryption")
	if want, err := hex.DecodeString(found.ETag); err == nil && len(want) == md5.Size && (encryption == "" || encryption == "AES256") {
		return &bucket.Checksum{Name: "ETag", Hash: md5.New(), Want: want}
	}
	return nil
}
