package hdfs_test

import (
	"context"
	"os"
	"testing"
	"time"

	"bobbin/adapters/aggregator"
	"bobbin/domain"
	"bobbin/ports"
	"bobbin/scenarios/internal/probe"
)

// oneLog is a container's only log, which stays.
type oneLog struct {
	container domain.ContainerID
	path      string
}

func (l oneLog) ListLogs(context.Context, ports.LogScope) ([]ports.ContainerLogs, error) {
	return []ports.ContainerLogs{{Container: l.container, Files: []ports.LogFile{{Name: "stdout", Size: 10}}}}, nil
}

func (l oneLog) OpenLog(context.Context, ports.LogScope, ports.LogFile) (*os.File, error) {
	return os.Open(l.path)
}

func (oneLog) RemoveLog(context.Context, ports.LogScope, ports.LogFile) (bool, error) {
	return false, nil
}

// testDeadDataNode kills one of two, which the NameNode then puts in every pipeline.
func (c *cluster) testDeadDataNode(t *testing.T) {
	alone, err := c.admin.StatFs()
	check(t, err)
	second := c.lab.Command(t.Context(), "", "org.apache.hadoop.hdfs.server.datanode.DataNode", "-Ddfs.datanode.data.dir="+t.TempDir(),
		"-Ddfs.datanode.address="+anyPort, "-Ddfs.datanode.ipc.address="+anyPort, "-Ddfs.datanode.http.address="+anyPort)
	check(t, second.Start())
	probe.Await(t, "a second DataNode to join", func() bool {
		now, err := c.admin.StatFs()
		return err == nil && now.Capacity > alone.Capacity
	})
	check(t, second.Process.Kill())
	_ = second.Wait()

	app := domain.AppID{Cluster: 1, Seq: 1}
	logs := aggregator.New(oneLog{domain.ContainerID{Attempt: domain.AttemptID{App: app, Seq: 1}, Seq: 1}, c.localCopy},
		aggregator.Options{Root: "hdfs://" + c.nameNode() + "/logs", Suffix: "logs", User: c.admin.User(), Node: "n:1"})
	request := domain.AggregateLogs{App: app, Tenant: domain.Tenant{User: "alice"}, Spec: &domain.AppSpec{}, Stamp: time.Now(), Everything: true}
	if _, err := logs.AggregateLogs(t.Context(), request, nil); err == nil {
		t.Fatal("the first upload has not met the dead DataNode")
	}
	saved, err := logs.AggregateLogs(t.Context(), request, nil)
	check(t, err)
	if content, err := c.admin.ReadFile(saved.Path); err != nil || len(content) == 0 {
		t.Errorf("%s has %d bytes: %v", saved.Path, len(content), err)
	}
}
