package kerberos

import (
	"bytes"
	"context"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"bobbin/adapters/fetch"
	"bobbin/adapters/kerberos"
	"bobbin/domain"
	"bobbin/scenarios/internal/lab"
	"bobbin/scenarios/internal/probe"
)

const (
	service = "hdfs://" + lab.NameService
	// dataNodeHost is the name that the DataNode advertises. Only relays listen there.
	dataNodeHost = "127.0.0.2"
	everyLevel   = "authentication,integrity,privacy"
	ticketLife   = 5 * time.Second

	ownFile, ownText       = "/user/alice/own-file", "what only alice may read"
	publicFile, publicText = "/public/open-file", "what anyone may read"
	largeFile              = "/user/alice/large"
)

var levels = strings.Split(everyLevel, ",")

// cluster is a Kerberized Hadoop whose servers offer every level of protection, and leave the choice to Bobbin.
type cluster struct {
	*lab.Lab
	*client
	dataNode *relay
	login    *kerberos.Login
	large    []byte
	binary   string
}

// Hadoop takes long to start, so the scenarios share it. BOBBIN_LONG adds a second ResourceManager.
func TestCluster(t *testing.T) {
	t.Parallel()
	probe.NeedRoot(t)
	long := os.Getenv("BOBBIN_LONG") != ""
	c := startCluster(t, long)
	t.Run("HDFS is read at every level", c.readsAtEveryLevel)
	t.Run("less protection is refused", c.refusesLessProtection)
	t.Run("an altered message is noticed", c.noticesTampering)
	t.Run("the ResourceManager is called at every level", c.registersAtEveryLevel)
	t.Run("a server must have the configured principal", c.checksPrincipals)
	t.Run("tokens are found however they name a service", c.selectsTokens)
	t.Run("a bad token names its fault", c.explainsBadTokens)
	t.Run("the node's login is only for the site's servers", c.keepsTheLoginHome)
	t.Run("the shared cache is written at every level", c.uploadsAtEveryLevel)
	t.Run("containers start at every level", c.servesAtEveryLevel)
	t.Run("a node that cannot log in says why", c.refusesToStart)
	if long {
		t.Run("the NameNode can demand encryption", readsEncrypted)
	}
	t.Run("a node outlives tickets, keys and masters", func(t *testing.T) { c.outlivesEverything(t, long) })
}

func startCluster(t *testing.T, twoManagers bool) *cluster {
	t.Helper()
	settings := map[string]string{
		"dfs.blocksize": "1048576", "dfs.datanode.hostname": dataNodeHost,

		"yarn.resourcemanager.nodemanagers.heartbeat-interval-ms": "200",
		"yarn.resourcemanager.proxy-user-privileges.enabled":      "true",
		"hadoop.proxyuser.yarn.hosts":                             "*",
		"hadoop.proxyuser.yarn.users":                             "alice,bob",
	}
	daemons := []lab.Daemon{lab.NameNode, lab.SecondNameNode, lab.DataNode, lab.ResourceManager}
	if twoManagers {
		daemons = append(daemons, lab.SecondResourceManager)
	} else {
		settings["yarn.resourcemanager.recovery.enabled"] = "true"
		settings["yarn.resourcemanager.fs.state-store.uri"] = "file://" + t.TempDir()
		settings["yarn.resourcemanager.work-preserving-recovery.scheduling-wait-ms"] = "0"
	}
	c := &cluster{large: make([]byte, 3<<20+17), Lab: lab.ForTest(t, lab.Options{
		Kerberos: true, Protection: everyLevel, SPNEGO: true, TLS: true, TicketLife: ticketLife,
		TwoNameNodes: true, TwoManagers: twoManagers, LogLevel: "WARN", Settings: settings,
	})}
	c.client = startClient(t, c.Lab)
	must(t, c.Start(daemons...))
	for _, key := range []string{"dfs.datanode.http.address", "dfs.datanode.https.address", "dfs.datanode.address"} {
		c.dataNode = startRelay(t, net.JoinHostPort(dataNodeHost, portOf(c.Setting(key))), c.Setting(key))
	}
	c.login = kerberos.NewLogin(identityOf(t, c.Lab, lab.NodeService), readFile)
	var err error
	c.binary, err = lab.BuildBobbin(c.Dir())
	must(t, err)

	_, _ = rand.NewChaCha8([32]byte{}).Read(c.large)
	c.do(t, "hdfs", "fs", "-mkdir", "-p", "/user/alice", "/public", c.SharedCacheRoot())
	for name, content := range map[string][]byte{ownFile: []byte(ownText), publicFile: []byte(publicText), largeFile: c.large} {
		c.do(t, "hdfs", "fs", "-put", fileOf(t, content).Name(), name)
	}
	c.do(t, "hdfs", "fs", "-chown", "-R", "alice", "/user/alice")
	c.do(t, "hdfs", "fs", "-chmod", "700", "/user/alice")
	c.do(t, "hdfs", "fs", "-chown", lab.NodeUser, c.SharedCacheRoot())
	c.do(t, "yarn", "scm")
	return c
}

func fileOf(t *testing.T, content []byte) *os.File {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "content"))
	must(t, err)
	t.Cleanup(func() { file.Close() })
	_, err = file.Write(content)
	must(t, err)
	return file
}

// settings returns the site's, changed by pairs of a key and a value.
func (c *cluster) settings(changes ...string) map[string]string {
	settings := c.Settings()
	settings["dfs.client.use.datanode.hostname"], settings[fetch.CertificatesKey] = "true", c.Certificate()
	for i := 0; i < len(changes); i += 2 {
		settings[changes[i]] = changes[i+1]
	}
	return settings
}

func atLevel(level string, changes ...string) []string {
	return append([]string{"hadoop.rpc.protection", level, "dfs.data.transfer.protection", level}, changes...)
}

// throughRelay returns a relay before the first NameNode, and the change that sends a client there.
func (c *cluster) throughRelay(t *testing.T) (*relay, []string) {
	t.Helper()
	nameNode := startRelay(t, "localhost:0", c.NameNodeAddress(lab.NameNode))
	return nameNode, []string{"dfs.ha.namenodes.lab", "nn1", "dfs.namenode.rpc-address.lab.nn1", nameNode.address}
}

func asAlice(url string, tokens tokenFile) fetch.Request {
	scheme, rest, _ := strings.Cut(url, "://")
	authority, name, _ := strings.Cut(rest, "/")
	return fetch.Request{
		Source:     domain.Source{Scheme: scheme, Authority: authority, Path: "/" + name, Type: domain.File, Modified: domain.AnyTime},
		Visibility: domain.Private, User: "alice", Tokens: tokens.content,
	}
}

func (c *cluster) asNode(url string) fetch.Request {
	request := asAlice(url, tokenFile{})
	request.Visibility, request.User, request.Login = domain.Public, lab.NodeUser, c.login
	return request
}

func download(ctx context.Context, dir string, settings map[string]string, request fetch.Request) ([]byte, error) {
	fetcher := fetch.New(fetch.Options{Settings: settings, Stall: answerPatience})
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	if _, err := fetcher.Fetch(ctx, root, request); err != nil {
		return nil, err
	}
	return root.ReadFile(request.Source.Name())
}

func (c *cluster) wantContent(t *testing.T, request fetch.Request, want string, changes ...string) {
	t.Helper()
	if got, err := download(t.Context(), t.TempDir(), c.settings(changes...), request); err != nil || !bytes.Equal(got, []byte(want)) {
		t.Errorf("%s with %q: got %.40q, %v", request.Source, changes, got, err)
	}
}

// refusal returns why a download fails, which must give no secret away.
func (c *cluster) refusal(t *testing.T, request fetch.Request, changes ...string) error {
	t.Helper()
	_, err := download(t.Context(), t.TempDir(), c.settings(changes...), request)
	if err != nil {
		wantNoSecret(t, "the error", err.Error(), c.secrets(t))
	}
	return err
}

func (c *cluster) secrets(t *testing.T) [][]byte {
	t.Helper()
	return append(keysIn(t, c.Keytab(lab.NodeService)), c.passwords...)
}
