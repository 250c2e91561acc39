package azure

import (
	"context"
	"crypto/md5"
	"crypto/rand"
	"encoding/base64"
	"encoding/xml"
	"fmt"
	"net/http"
	"net/url"

	"bobbin/adapters/internal/objects/bucket"
	"bobbin/adapters/internal/objects/internal/rest"
)

// upload is one request if it has one part. Otherwise its parts are blocks, which a last request makes the blob of.
type upload struct {
	*store
	target bucket.Target
	// id keeps its blocks apart from those of another upload to the same key.
	id     string
	blocks blockList
}

type blockList struct {
	XMLName xml.Name `xml:"BlockList"`
	Latest  []string
}

func (s *store) Begin(target bucket.Target) (bucket.Upload, error) {
	return &upload{store: s, target: target, id: rand.Text()[:24]}, nil
}

func (u *upload) put(ctx context.Context, query url.Values, header http.Header, body []byte) error {
	sum := md5.Sum(body)
	header.Set("Content-MD5", base64.StdEncoding.EncodeToString(sum[:]))
	_, err := u.client.Call(ctx, rest.Request{Method: http.MethodPut, URL: u.urlOf(u.target.Key, query), Header: header, Body: body})
	return err
}

func (u *upload) Add(ctx context.Context, part []byte) error {
	block := base64.StdEncoding.EncodeToString(fmt.Appendf(nil, "%s%06d", u.id, len(u.blocks.Latest))) // all must have one length
	u.blocks.Latest = append(u.blocks.Latest, block)
	return u.put(ctx, url.Values{"comp": {"block"}, "blockid": {block}}, http.Header{}, part)
}

func (u *upload) Finish(ctx context.Context, last []byte) error {
	header := http.Header{}
	header.Set("X-Ms-Meta-"+bucket.LabelName, u.target.Label)
	if u.target.Exclusive {
		header.Set("If-None-Match", "*")
	}
	if len(u.blocks.Latest) == 0 {
		header.Set("X-Ms-Blob-Type", "BlockBlob")
		return bucket.Taken(u.put(ctx, nil, header, last))
	}
	if err := u.Add(ctx, last); err != nil {
		return err
	}
	list, err := xml.Marshal(u.blocks)
	if err != nil {
		return err
	}
	return bucket.Taken(u.put(ctx, url.Values{"comp": {"blocklist"}}, header, append([]byte(xml.Header), list...)))
}

// Abort has no request to send: the only one that drops loose blocks would touch the blob too.
func (*upload) Abort(context.Context) {}
