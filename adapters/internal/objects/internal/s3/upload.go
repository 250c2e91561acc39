package s3

import (
	"bytes"
	"cmp"
	"context"
	"crypto/md5"
	"encoding/base64"
	"fmt"
	"path"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/encrypt"

	"bobbin/adapters/internal/fsconf"
	"bobbin/adapters/internal/objects/bucket"
)

// upload is one request if it has one part, and else a multipart upload.
type upload struct {
	*store
	target  bucket.Target
	options minio.PutObjectOptions
	id      string
	parts   []minio.CompletePart
}

func (s *store) Begin(target bucket.Target) (bucket.Upload, error) {
	encryption, err := encryptionOf(s.settings)
	options := minio.PutObjectOptions{ServerSideEncryption: encryption, UserMetadata: map[string]string{bucket.LabelName: target.Label}}
	if acl := s.settings.Get("acl.default"); acl != "" {
		options.UserMetadata["X-Amz-Acl"] = cmp.Or(cannedACLs[acl], acl)
	}
	options.DisableContentSha256 = true // each request has its MD5 signed
	return &upload{store: s, target: target, options: options}, err
}

// cannedACLs has the header for each of the names that Hadoop has.
var cannedACLs = map[string]string{
	"Private": "private", "PublicRead": "public-read", "PublicReadWrite": "public-read-write", "AuthenticatedRead": "authenticated-read",
	"LogDeliveryWrite": "log-delivery-write", "BucketOwnerRead": "bucket-owner-read", "BucketOwnerFullControl": "bucket-owner-full-control",
}

// encryptionOf refuses what it cannot do, since the site's readers expect it and its rules may demand it.
func encryptionOf(settings fsconf.Settings) (encrypt.ServerSide, error) {
	switch algorithm := cmp.Or(settings.Get("encryption.algorithm"), settings.Get("server-side-encryption-algorithm")); algorithm {
	case "":
		return nil, nil
	case "AES256":
		return encrypt.NewSSE(), nil
	case "SSE-KMS":
		return encrypt.NewSSEKMS(cmp.Or(settings.Get("encryption.key"), settings.Get("server-side-encryption.key")), nil)
	default:
		return nil, fmt.Errorf("the settings ask for the encryption %.20q, and only AES256 and SSE-KMS are supported in %sencryption.algorithm", algorithm, keyPrefix)
	}
}

func digest(part []byte) string {
	sum := md5.Sum(part)
	return base64.StdEncoding.EncodeToString(sum[:])
}

func (u *upload) Add(ctx context.Context, part []byte) (err error) {
	if u.id == "" {
		if u.id, err = u.client.NewMultipartUpload(ctx, u.name, u.target.Key, u.options); err != nil {
			return explain(err)
		}
	}
	number, options := len(u.parts)+1, minio.PutObjectPartOptions{Md5Base64: digest(part), DisableContentSha256: true}
	sent, err := u.client.PutObjectPart(ctx, u.name, u.target.Key, u.id, number, bytes.NewReader(part), int64(len(part)), options)
	u.parts = append(u.parts, minio.CompletePart{PartNumber: number, ETag: sent.ETag})
	return explain(err)
}

func (u *upload) Finish(ctx context.Context, last []byte) error {
	var options minio.PutObjectOptions
	if u.id == "" {
		options = u.options
	}
	if u.target.Exclusive {
		options.SetMatchETagExcept("*")
	}
	if u.id == "" {
		_, err := u.client.PutObject(ctx, u.name, u.target.Key, bytes.NewReader(last), int64(len(last)), digest(last), "", options)
		return bucket.Taken(explain(err))
	}
	if err := u.Add(ctx, last); err != nil {
		return err
	}
	_, err := u.client.CompleteMultipartUpload(ctx, u.name, u.target.Key, u.id, u.parts, options)
	return bucket.Taken(explain(err))
}

func (u *upload) Abort(ctx context.Context) {
	if u.id != "" {
		_ = u.client.AbortMultipartUpload(ctx, u.name, u.target.Key, u.id) // or else AbortDrafts does
	}
}

// AbortDrafts looks at one page of them, and leaves any more to its next call.
func (s *store) AbortDrafts(ctx context.Context, prefix string, abandoned func(string, time.Time) bool) error {
	const page = 1000
	found, err := s.client.ListMultipartUploads(ctx, s.name, prefix, "", "", "", page)
	for _, draft := range found.Uploads {
		key := prefix + path.Base(draft.Key) // some stores list a plus so that it reads as a space
		if abandoned(key, draft.Initiated) {
			err = cmp.Or(err, s.client.AbortMultipartUpload(ctx, s.name, key, draft.UploadID))
		}
	}
	return explain(err)
}
