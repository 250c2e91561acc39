package linux

import (
	"context"
	"os"

	"bobbin/domain"
	"bobbin/ports"
)

// Uploads is a warden's share of [ports.Publisher]. It reads the tenants' files for a node that cannot.
type Uploads interface {
	// OpenUpload returns the regular file that a [domain.Publish] is about, for the caller to close.
	OpenUpload(ctx context.Context, publish domain.Publish) (*os.File, error)
	DropOriginal(ctx context.Context, drop domain.DropOriginal) error
}

// Uploader puts an open file in the shared cache, unless it is too large.
type Uploader interface {
	Upload(ctx context.Context, file *os.File, name string, maxBytes int64) (domain.Publication, error)
}

// NewPublisher returns the port that uploads, in the caller's process, what a warden opens.
func NewPublisher(host Uploads, uploader Uploader) ports.Publisher {
	return publisher{Uploads: host, uploader: uploader}
}

type publisher struct {
	Uploads
	uploader Uploader
}

func (p publisher) Publish(ctx context.Context, publish domain.Publish) (domain.Publication, error) {
	file, err := p.OpenUpload(ctx, publish)
	if err != nil {
		return domain.Publication{}, err
	}
	defer file.Close()
	return p.uploader.Upload(ctx, file, publish.Entry.Name, publish.MaxBytes)
}
