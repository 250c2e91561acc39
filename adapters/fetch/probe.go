package fetch

import (
	"context"
	"errors"
	"io/fs"
	"path"

	"bobbin/adapters/internal/dfs"
	"bobbin/adapters/internal/filestore"
	"bobbin/adapters/internal/objects"
	"bobbin/adapters/kerberos"
)

// StatAsNode describes a path on the default file system, or a URL, as the node sees it.
// It fails with [errors.ErrUnsupported] unless that is in HDFS.
func StatAsNode(ctx context.Context, settings map[string]string, pathOrURL, user string, login *kerberos.Login) (fs.FileInfo, error) {
	place, err := dfs.Locate(pathOrURL, settings)
	if err != nil || place.Scheme != "hdfs" { // a mount table need not cover the path
		return nil, errors.Join(errors.ErrUnsupported, err)
	}
	client := dfs.New(dfs.Options{Settings: settings})
	defer client.Close()
	session, err := client.Open(ctx, place.Authority, dfs.Identity{User: user, Login: login})
	if err != nil {
		return nil, err
	}
	defer session.Close()
	return session.Stat(place.Path)
}

// ProbeStore lists a directory that holds nothing, beneath a path or URL, with the node's credentials.
// It fails with [errors.ErrUnsupported] unless that is in an object store.
func ProbeStore(ctx context.Context, settings map[string]string, pathOrURL string) error {
	place, err := filestore.Locate(pathOrURL, settings)
	if err != nil || !objects.Holds(place) {
		return errors.ErrUnsupported
	}
	files, err := filestore.New(settings, 0).Open(ctx, place, dfs.Identity{})
	if err == nil {
		_, err = files.List(path.Join(place.Path, ".probe"))
	}
	return err
}
