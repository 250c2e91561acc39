package lab

import (
	"context"
	"errors"
	"fmt"
	"os/user"
	"slices"
	"strings"

	"github.com/colinmarc/hdfs/v2"
)

// MakeHome creates /user/NAME in HDFS for a submitter. DistributedShell stages its jar there.
func (l *Lab) MakeHome(name string) error { return l.makeDirOf(name, "/user/"+name) }

func (l *Lab) makeDirOf(owner, dir string) error {
	client, err := l.Superuser()
	if err != nil {
		return err
	}
	defer client.Close()
	if err := client.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	return client.Chown(dir, owner, owner)
}

// Superuser returns a client of HDFS that no permission holds back, for the caller to close.
func (l *Lab) Superuser() (*hdfs.Client, error) {
	account, err := user.Current()
	if err != nil {
		return nil, err
	}
	options := hdfs.ClientOptions{User: account.Username}
	for _, daemon := range []Daemon{NameNode, SecondNameNode} {
		options.Addresses = append(options.Addresses, l.NameNodeAddress(daemon))
	}
	options.Addresses = slices.Compact(options.Addresses)
	if l.kerberized() {
		options.KerberosServicePrincipleName = superuser + "/localhost"
		options.DataTransferProtection, _, _ = strings.Cut(l.Setting("dfs.data.transfer.protection"), ",")
		if options.KerberosClient, err = l.goLogin(superuser); err != nil {
			return nil, err
		}
	}
	return hdfs.NewClient(options)
}

// NameNodeAddress returns a NameNode's RPC address.
func (l *Lab) NameNodeAddress(daemon Daemon) string {
	return l.MemberSetting(daemon, "dfs.namenode.rpc-address")
}

func (l *Lab) formatHDFS(ctx context.Context) error {
	l.formatting.Lock()
	defer l.formatting.Unlock()
	if exists(l.path("data", "dfs", "name", "current", "VERSION")) {
		return nil
	}
	err := runToEnd(l.java(ctx, slices.Concat([]string{nameNodeClass}, l.memberFlags(NameNode), []string{"-format", "-force"})...))
	if err != nil || !l.hasTwoNameNodes() {
		return err
	}
	return l.copyNamespace()
}

func (l *Lab) nameNodeURL(daemon Daemon) string {
	return l.webRoot(daemon, "dfs.http.policy", "dfs.namenode.http-address", "dfs.namenode.https-address")
}

func (l *Lab) nameNodeState(ctx context.Context, daemon Daemon) (string, error) {
	status, err := readBean[struct{ State string }](ctx, l, l.nameNodeURL(daemon), "NameNode,name=NameNodeStatus")
	if err != nil {
		return "", err
	}
	return status.State, nil
}

func nameNodeReady(daemon Daemon) func(*Lab, context.Context) error {
	return func(l *Lab, ctx context.Context) error {
		state, err := l.nameNodeState(ctx, daemon)
		if err == nil && state != "active" && (state != "standby" || !l.hasTwoNameNodes()) {
			return fmt.Errorf("the NameNode is %s", state)
		}
		return err
	}
}

func (l *Lab) dataNodeReady(ctx context.Context) error {
	root := l.webRoot(DataNode, "dfs.http.policy", "dfs.datanode.http.address", "dfs.datanode.https.address")
	// After a restart the NameNode still counts the old DataNode, so ask the new one too.
	info, err := readBean[struct{ BPServiceActorInfo string }](ctx, l, root, "DataNode,name=DataNodeInfo")
	if err != nil {
		return err
	}
	if !strings.Contains(info.BPServiceActorInfo, `"RUNNING"`) {
		return errors.New("the DataNode has not registered")
	}
	active, err := l.ActiveNameNode(ctx)
	if err != nil {
		return err
	}
	state, err := readBean[struct {
		FSState           string
		CapacityRemaining int64
	}](ctx, l, l.nameNodeURL(active), "NameNode,name=FSNamesystemState")
	if err != nil {
		return err
	}
	if state.FSState != "Operational" || state.CapacityRemaining == 0 {
		return fmt.Errorf("HDFS is in state %s with %d bytes free", state.FSState, state.CapacityRemaining)
	}
	return nil
}

// readBean reads one JMX bean through a daemon's web server.
func readBean[Bean any](ctx context.Context, l *Lab, root, name string) (*Bean, error) {
	var answer struct{ Beans []Bean }
	if err := l.GetJSON(ctx, root+"/jmx?qry=Hadoop:service="+name, &answer); err != nil {
		return nil, err
	}
	if len(answer.Beans) == 0 {
		return nil, fmt.Errorf("%s has no bean %s yet", root, name)
	}
	return &answer.Beans[0], nil
}
