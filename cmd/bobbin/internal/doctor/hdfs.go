package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"bobbin/adapters/fetch"
)

const (
	topicHDFS = "HDFS"
)

// stat fails with [errors.ErrUnsupported] for a path that is not on HDFS.
func (v clusterCheckup) stat(ctx context.Context, path string) (fs.FileInfo, error) {
	return fetch.StatAsNode(ctx, v.node.Host.FileSystems, path, v.node.Host.HadoopUser(), v.login)
}

func (v clusterCheckup) hdfs(ctx context.Context) (findings []Finding) {
	if v.lacks("dfs.", "fs.defaultFS") {
		return nil
	}
	name := v.config.String("fs.defaultFS")
	switch _, err := v.stat(ctx, "/"); {
	case errors.Is(err, errors.ErrUnsupported):
	case err != nil:
		return []Finding{{
			Level: Fault, Topic: topicHDFS, Text: name + " does not answer the node: " + err.Error(),
			Remedy: "Start the NameNode, or correct fs.defaultFS and the NameNode's address and principal in hdfs-site.xml.",
		}}
	default:
		findings = append(findings, sound(topicHDFS, "%s answers", name))
	}
	return slices.Concat(findings, v.logRoot(ctx), v.cacheRoot(ctx))
}

func hdfsWarning(text, remedy string) []Finding {
	return []Finding{{Level: Warning, Topic: topicHDFS, Text: text, Remedy: remedy}}
}

func (v clusterCheckup) logRoot(ctx context.Context) []Finding {
	const openToAll = 0o003
	root := v.node.Aggregator.Root
	if root == "" || v.lacks("remote-app-log-dir") {
		return nil
	}
	subject := "the root of aggregated logs, " + root
	makeIt := "As HDFS's superuser: hdfs dfs -mkdir -p " + root + " && hdfs dfs -chmod 1777 " + root
	switch info, err := v.stat(ctx, root); {
	case errors.Is(err, errors.ErrUnsupported):
		return nil
	case err != nil:
		return hdfsWarning(subject+", which the node may not be allowed to make: "+err.Error(), makeIt)
	case info.Mode()&openToAll != openToAll:
		return hdfsWarning(fmt.Sprintf("%s, has the mode %o, so a new submitter's logs cannot be saved", subject, info.Mode().Perm()), makeIt)
	default:
		return nil
	}
}

func (v clusterCheckup) cacheRoot(ctx context.Context) []Finding {
	root := v.node.Uploads.Root
	if root == "" {
		return nil
	}
	subject := "the root of the shared cache, " + root
	switch _, err := v.stat(ctx, root); {
	case errors.Is(err, errors.ErrUnsupported):
		return nil
	case err != nil:
		return hdfsWarning(subject+": "+err.Error(),
			"As HDFS's superuser: hdfs dfs -mkdir -p "+root+" && hdfs dfs -chown "+v.node.Host.HadoopUser()+" "+root)
	default:
		return nil
	}
}
