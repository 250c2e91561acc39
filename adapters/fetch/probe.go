package fetch

import (
	"context"
	"errors"
	"io/fs"

	"bobbin/adapters/internal/dfs"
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
