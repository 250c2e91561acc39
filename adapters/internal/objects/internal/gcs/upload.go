package gcs

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"hash/crc32"
	"net/http"
	"net/url"
	"strconv"

	"bobbin/adapters/internal/objects/bucket"
	"bobbin/adapters/internal/objects/internal/rest"
)

// statusIncomplete is how a session takes a part that is not its last.
const statusIncomplete = http.StatusPermanentRedirect

// upload is a resumable one. Its session ignores bytes that it has already, so a part can be sent again.
type upload struct {
	*store
	target   bucket.Target
	session  string
	sent     int64
	checksum hash.Hash32
}

func (s *store) Begin(target bucket.Target) (bucket.Upload, error) {
	return &upload{store: s, target: target, checksum: crc32.New(crc32.MakeTable(crc32.Castagnoli))}, nil
}

func (u *upload) start(ctx context.Context) error {
	query := url.Values{"uploadType": {"resumable"}, "name": {u.target.Key}}
	if u.target.Exclusive {
		query.Set("ifGenerationMatch", "0")
	}
	body, err := json.Marshal(resource{Name: u.target.Key, Metadata: map[string]string{bucket.LabelName: u.target.Label}})
	if err != nil {
		return err
	}
	header := http.Header{"Content-Type": {"application/json"}}
	answer, err := u.client.Call(ctx, rest.Request{Method: http.MethodPost, URL: u.uploads + "?" + query.Encode(), Header: header, Body: body})
	if err != nil {
		return ofBucket(err)
	}
	session, err := url.Parse(answer.Header.Get("Location"))
	if err != nil || session.RawQuery == "" {
		return errors.New("the store has begun no upload")
	}
	u.session = u.uploads + "?" + session.RawQuery // the token goes to no host but the one of the settings
	return nil
}

func (u *upload) Add(ctx context.Context, part []byte) error    { return u.send(ctx, part, false) }
func (u *upload) Finish(ctx context.Context, last []byte) error { return u.send(ctx, last, true) }

// send goes on for as long as the store keeps some of what it is sent, which need not be all.
func (u *upload) send(ctx context.Context, part []byte, isLast bool) error {
	if u.session == "" {
		if err := u.start(ctx); err != nil {
			return bucket.Taken(err)
		}
	}
	u.checksum.Write(part)
	end, total, header := u.sent+int64(len(part)), "*", http.Header{}
	if isLast {
		total = strconv.FormatInt(end, 10)
		header.Set("X-Goog-Hash", "crc32c="+base64.StdEncoding.EncodeToString(u.checksum.Sum(nil)))
	}
	for {
		span := "*"
		if len(part) > 0 {
			span = fmt.Sprintf("%d-%d", u.sent, end-1)
		}
		header.Set("Content-Range", "bytes "+span+"/"+total)
		answer, err := u.client.Call(ctx, rest.Request{Method: http.MethodPut, URL: u.session, Header: header, Body: part, Expected: statusIncomplete})
		if err != nil || isLast && answer.Status != statusIncomplete {
			return bucket.Taken(err)
		}
		var lastKept int64
		if _, err := fmt.Sscanf(answer.Header.Get("Range"), "bytes=0-%d", &lastKept); err != nil || lastKept < u.sent || lastKept >= end {
			return fmt.Errorf("the store has not kept the bytes from %d on", u.sent)
		}
		part, u.sent = part[lastKept+1-u.sent:], lastKept+1
		if len(part) == 0 && !isLast {
			return nil
		}
	}
}

func (u *upload) Abort(ctx context.Context) {
	if u.session != "" {
		_, _ = u.client.Call(ctx, rest.Request{Method: http.MethodDelete, URL: u.session}) // or else it expires
	}
}
