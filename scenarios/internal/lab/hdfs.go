package lab

import (
	"context"
	"errors"
	"fmt"
	"os/user"
	"strings"

	"github.com/colinmarc/hdfs/v2"
)

// MakeHome creates /user/NAME in HDFS for a submitter. DistributedShell stages its jar there.
func (l *Lab) MakeHome(name string) error {
	client, err := l.Superuser()
	if err != nil {
		return err
	}
	defer client.Close()
	home := "/user/" + name
	if err := client.MkdirAll(home, 0o755); err != nil {
		return err
	}
	return client.Chown(home, name, name)
}

// Superuser returns a client of HDFS that no permission holds back, for the caller to close.
func (l *Lab) Superuser() (*hdfs.Client, error) {
	account, err := user.Current()
	if err != nil {
		return nil, err
	}
	return hdfs.NewClient(hdfs.ClientOptions{
		Addresses: []string{l.Setting("dfs.namenode.rpc-address")},
		User:      account.Username,
	})
}

func (l *Lab) formatHDFS(ctx context.Context) error {
	if exists(l.path("data", "dfs", "name", "current", "VERSION")) {
		return nil
	}
	return runToEnd(l.java(ctx, nameNodeClass, "-format", "-force"))
}

func (l *Lab) nameNodeReady(ctx context.Context) error {
	status, err := readBean[struct{ State string }](ctx, l.Setting("dfs.namenode.http-address"), "NameNode,name=NameNodeStatus")
	if err != nil {
		return err
	}
	if status.State != "active" {
		return fmt.Errorf("the NameNode is %s", status.State)
	}
	return nil
}

func (l *Lab) dataNodeReady(ctx context.Context) error {
	// After a restart the NameNode still counts the old DataNode, so ask the new one too.
	info, err := readBean[struct{ BPServiceActorInfo string }](ctx, l.Setting("dfs.datanode.http.address"), "DataNode,name=DataNodeInfo")
	if err != nil {
		return err
	}
	if !strings.Contains(info.BPServiceActorInfo, `"RUNNING"`) {
		return errors.New("the DataNode has not registered")
	}
	state, err := readBean[struct {
		FSState           string
		CapacityRemaining int64
	}](ctx, l.Setting("dfs.namenode.http-address"), "NameNode,name=FSNamesystemState")
	if err != nil {
		return err
	}
	if state.FSState != "Operational" || state.CapacityRemaining == 0 {
		return fmt.Errorf("HDFS is in state %s with %d bytes free", state.FSState, state.CapacityRemaining)
	}
	return nil
}

// readBean reads one JMX bean through a daemon's web server.
func readBean[Bean any](ctx context.Context, address, name string) (*Bean, error) {
	var answer struct{ Beans []Bean }
	if err := getJSON(ctx, "http://"+address+"/jmx?qry=Hadoop:service="+name, &answer); err != nil {
		return nil, err
	}
	if len(answer.Beans) == 0 {
		return nil, fmt.Errorf("%s has no bean %s yet", address, name)
	}
	return &answer.Beans[0], nil
}
