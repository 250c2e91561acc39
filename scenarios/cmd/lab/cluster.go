package main

import (
	"context"

	"bobbin/scenarios/internal/lab"
)

// startMasters brings up everything but a node.
func startMasters(ctx context.Context, l *lab.Lab) error {
	progress("Starting HDFS and the ResourceManager in " + l.Dir())
	if err := l.StartContext(ctx, lab.NameNode, lab.DataNode, lab.ResourceManager); err != nil {
		return err
	}
	return l.MakeHome(submitter)
}

func buildBobbin(l *lab.Lab) (string, error) {
	progress("Building Bobbin")
	return lab.BuildBobbin(l.Dir())
}
