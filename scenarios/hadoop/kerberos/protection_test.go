package kerberos

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"os"
	"strings"
	"testing"

	"bobbin/adapters/fetch"
	"bobbin/adapters/kerberos"
	"bobbin/adapters/sharedcache"
	"bobbin/adapters/yarn"
	"bobbin/domain"
	"bobbin/scenarios/internal/lab"
)

// wantHidden requires that a text has travelled in the clear at every level but privacy.
func wantHidden(t *testing.T, r *relay, level, text string) {
	t.Helper()
	if seen := r.saw(t, text); seen == (level == "privacy") {
		t.Errorf("at the level %s, that %q was seen on the wire is %v", level, text, seen)
	}
}

func (c *cluster) readsAtEveryLevel(t *testing.T) {
	tokens := c.tokens(t, "alice", service)
	nameNode, detour := c.throughRelay(t)
	for _, level := range levels {
		c.wantContent(t, asAlice(service+largeFile, tokens), string(c.large), atLevel(level)...)
		c.dataNode.saw(t, "")
		for text, request := range map[string]fetch.Request{ownText: asAlice(service+ownFile, tokens), publicText: c.asNode(service + publicFile)} {
			c.wantContent(t, request, text, atLevel(level, detour...)...)
			wantHidden(t, nameNode, level, request.Source.Path)
			wantHidden(t, c.dataNode, level, text)
		}
	}
}

func (c *cluster) refusesLessProtection(t *testing.T) {
	tokens := c.tokens(t, "alice", service)
	request := asAlice(service+ownFile, tokens)
	nameNode, detour := c.throughRelay(t)
	t.Run("from a NameNode", func(t *testing.T) {
		nameNode.meddleWith(t, replacing("auth-conf", "auth-none"))
		wantError(t, c.refusal(t, request, atLevel("privacy", detour...)...), "offers no protection among [auth-conf]")
		wantHidden(t, nameNode, "privacy", ownFile)
	})
	t.Run("from a DataNode", func(t *testing.T) {
		c.dataNode.meddleWith(t, replacing("auth-conf", "auth-none"))
		for _, demand := range [][]string{atLevel("privacy"), {"dfs.encrypt.data.transfer", "true"}} {
			wantError(t, c.refusal(t, request, demand...), "handshake with the DataNode", "offers no protection among [auth-conf]")
			wantHidden(t, c.dataNode, "privacy", ownText)
		}
	})
	t.Run("for stripes, which come over WebHDFS", func(t *testing.T) {
		c.do(t, "hdfs", "fs", "-mkdir", "/striped")
		c.do(t, "hdfs", "ec", "-setPolicy", "-path", "/striped")
		c.do(t, "hdfs", "fs", "-touchz", "/striped/empty") // one DataNode can hold no more
		striped := asAlice(service+"/striped/empty", tokens)
		c.wantContent(t, striped, "", atLevel("privacy")...)
		c.wantContent(t, striped, "", atLevel("authentication", "dfs.http.policy", "HTTP_ONLY")...)
		wantError(t, c.refusal(t, striped, atLevel("privacy", "dfs.http.policy", "HTTP_ONLY")...), "plain HTTP lacks")
	})
}

func (c *cluster) noticesTampering(t *testing.T) {
	nameNode, detour := c.throughRelay(t)
	nameNode.meddleWith(t, replacing("supergroup", "SUPERGROUP"))
	c.dataNode.meddleWith(t, replacing(publicText, strings.ToUpper(publicText)))
	for _, request := range []fetch.Request{asAlice(service+publicFile, c.tokens(t, "alice", service)), c.asNode(service + publicFile)} {
		wantError(t, c.refusal(t, request, atLevel("integrity", detour...)...), "was altered")
		wantError(t, c.refusal(t, request, atLevel("integrity")...), "no DataNode", "was altered")
	}
}

// register joins the active ResourceManager through a relay, under an id of its own, and leaves again.
func (c *cluster) register(t *testing.T, login *kerberos.Login, changes ...string) (*relay, error) {
	t.Helper()
	active, err := c.ActiveManager(t.Context())
	must(t, err)
	manager := startRelay(t, "localhost:0", c.MemberSetting(active, "yarn.resourcemanager.resource-tracker.address"))
	keys, err := yarn.NewKeyring("HmacSHA1")
	must(t, err)
	tracker := yarn.NewTracker(yarn.TrackerOptions{
		Addresses: []string{manager.address}, Node: yarn.Identity{Host: "localhost", Port: 1}, Keys: keys,
		Security: c.settings(changes...), Login: login,
	})
	defer tracker.Close()
	if _, err = tracker.Register(t.Context(), domain.Registration{Capacity: domain.Capacity{MemoryMB: 64, VCores: 1}}); err == nil {
		err = tracker.Unregister(t.Context())
	}
	return manager, err
}

func (c *cluster) registersAtEveryLevel(t *testing.T) {
	for _, level := range levels {
		manager, err := c.register(t, c.login, atLevel(level)...)
		must(t, err)
		wantHidden(t, manager, level, yarn.Version)
	}
	must(t, c.AwaitNodes(t.Context(), 0))
}

func (c *cluster) checksPrincipals(t *testing.T) {
	const key = yarn.ManagerPrincipalKey
	for _, accepted := range [][]string{{key, lab.Principal("yarn")}, {key, "other/_HOST", key + ".pattern", "{rm,yarn}/local*@LAB.TES?"}} {
		_, err := c.register(t, c.login, accepted...)
		must(t, err)
	}
	for _, refused := range [][]string{{key, "rm/_HOST@LAB.TEST"}, {key, "yarn/elsewhere@LAB.TEST"}, {key + ".pattern", "yarn/*@OTHER"}} {
		_, err := c.register(t, c.login, refused...)
		wantError(t, err, `claims to be "yarn/localhost@LAB.TEST"`, refused[0])
	}
	wantError(t, c.refusal(t, c.asNode(service+publicFile), "dfs.namenode.kerberos.principal", "nn/_HOST@LAB.TEST"), `claims to be "hdfs/localhost@LAB.TEST"`)

	_, err := c.register(t, kerberos.NewLogin(identityOf(t, c.Lab, "alice"), readFile))
	wantError(t, err, "is not authorized for protocol")

	// The ResourceManager reads its keytab for each ticket, so it has the new key as soon as the file does.
	fresh := rekey(t, c.Lab, "yarn", "")
	login := kerberos.NewLogin(identityOf(t, c.Lab, lab.NodeService), readFile)
	_, err = c.register(t, login)
	wantError(t, err, "version 2 of the key of yarn/localhost@LAB.TEST", "stale key")
	appendKeys(t, c.Keytab("yarn"), fresh)
	_, err = c.register(t, login)
	must(t, err)
	must(t, c.AwaitNodes(t.Context(), 0))
}

// appendKeys moves one keytab's entries into another.
func appendKeys(t *testing.T, to, from string) {
	t.Helper()
	old, err := os.ReadFile(to)
	must(t, err)
	fresh, err := os.ReadFile(from)
	must(t, err)
	const header = 2
	must(t, os.WriteFile(to, append(old, fresh[header:]...), 0o600))
	must(t, os.Remove(from))
}

func (c *cluster) uploader(root string, changes ...string) *sharedcache.Uploader {
	return sharedcache.New(sharedcache.Options{
		FileSystems: c.settings(append(changes, sharedcache.PrincipalKey, lab.Principal("yarn"))...), User: lab.NodeUser,
		Root: root, Replication: 1, Manager: c.Setting("yarn.sharedcache.uploader.server.address"), Stall: answerPatience,
	}, c.login)
}

// wantEntry has Hadoop's own client read an entry of the shared cache.
func (c *cluster) wantEntry(t *testing.T, content []byte) {
	t.Helper()
	sum, copied := fmt.Sprintf("%x", sha256.Sum256(content)), t.TempDir()+"/copy"
	c.do(t, "bob", "fs", "-get", fmt.Sprintf("%s/%c/%c/%c/%s/a.jar", c.SharedCacheRoot(), sum[0], sum[1], sum[2], sum), copied)
	if got, err := os.ReadFile(copied); err != nil || !bytes.Equal(got, content) {
		t.Errorf("the entry has %d bytes (%v) that are not the %d uploaded", len(got), err, len(content))
	}
}

func (c *cluster) uploadsAtEveryLevel(t *testing.T) {
	for _, level := range levels {
		text := rand.Text()
		content := append([]byte(text), c.large...)
		mount := []string{"fs.viewfs.mounttable.view.link./cache", service + ":8020" + c.SharedCacheRoot()}
		_, err := c.uploader("viewfs://view/cache", atLevel(level, mount...)...).Upload(t.Context(), fileOf(t, content), "a.jar", 1<<30)
		must(t, err)
		wantHidden(t, c.dataNode, level, text)
		c.wantEntry(t, content)
	}
}
