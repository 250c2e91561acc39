// Package lab runs unmodified Apache Hadoop daemons and clients on loopback, from Maven's jars.
//
// A lab is one folder and one block of ports, so any number can run side by side.
// The folder is HADOOP_HOME, and is laid out as Hadoop's tarball:
//
//	etc/hadoop/   the site files, shared by daemons, clients and containers
//	share/hadoop  a link to the jars
//	keys/         the KDC's database, keytabs, tickets and the TLS key
//	data/         HDFS, and the node's state
//	node/         the node's local and log directories
//	NAME.log      each daemon's output
package lab

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/jcmturner/gokrb5/v8/client"
)

// Options says how to set a lab up. The zero value is a temporary lab for a test.
type Options struct {
	// Dir is the lab's folder, which Close keeps. If it is empty the lab makes a temporary one.
	Dir string
	// Native builds libhadoop.so and leaves the JVMs tuned for throughput, as on a real cluster.
	// Otherwise they are tuned to start quickly.
	Native bool
	// LogLevel is the log4j level of daemons and clients. The default is INFO.
	LogLevel string
	// Settings override the lab's own, and may use any Hadoop or Bobbin key.
	Settings map[string]string

	// Kerberos starts an MIT KDC, and makes HDFS and YARN demand its tickets.
	Kerberos bool
	// Realm, unless empty, renames the realm. Only the KDC is then of any use.
	Realm string
	// Protection is the level of RPC and of data transfer under Kerberos. The default is authentication.
	Protection string
	// TicketLife, unless zero, bounds the life of the node's tickets.
	TicketLife time.Duration
	// SPNEGO makes every web server, WebHDFS included, demand Kerberos.
	SPNEGO bool
	// TLS writes ssl-server.xml and ssl-client.xml, and has HDFS serve HTTPS too. YARN does if yarn.http.policy says so.
	TLS bool
	// TwoManagers pairs ResourceManager with SecondResourceManager, by a ZooKeeper that starts with them.
	TwoManagers bool
	// TwoNameNodes pairs NameNode, which starts as the active one, with SecondNameNode.
	TwoNameNodes bool
	// Registry gives ZooKeeper an address, as the registry's. Under Kerberos it takes SASL.
	Registry bool
}

// Lab is a configured cluster and those of its daemons that are running.
type Lab struct {
	dir       string
	temporary bool
	native    bool
	logLevel  string
	javaHome  string
	ports     *portBlock
	settings  map[string]string

	mu      sync.Mutex
	running map[Daemon]*Process

	secondNode map[string]string
	realm      string
	ticketLife time.Duration
	formatting sync.Mutex

	logins   sync.Mutex
	loggedIn map[string]bool
	goLogins map[string]*client.Client
}

func newLab(javaHome, logLevel string) *Lab {
	return &Lab{
		javaHome: javaHome, logLevel: cmp.Or(logLevel, "INFO"),
		running: map[Daemon]*Process{}, loggedIn: map[string]bool{}, goLogins: map[string]*client.Client{},
	}
}

// New configures a lab, and starts nothing but its KDC. The caller must Close it.
func New(options Options) (*Lab, error) {
	javaHome, err := findJavaHome()
	if err != nil {
		return nil, err
	}
	l := newLab(javaHome, options.LogLevel)
	l.temporary, l.native, l.ticketLife = options.Dir == "", options.Native, options.TicketLife
	l.realm = cmp.Or(options.Realm, Realm)
	if err := l.setUp(options); err != nil {
		return nil, errors.Join(fmt.Errorf("set up the lab: %w", err), l.Close())
	}
	return l, nil
}

// Attach opens the lab in dir, which another process runs, to use its settings and clients.
func Attach(dir string) (*Lab, error) {
	javaHome, err := findJavaHome()
	if err != nil {
		return nil, err
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	l := newLab(javaHome, "")
	l.dir = dir
	if l.settings, err = readSiteFiles(l.ConfDir()); err != nil {
		return nil, fmt.Errorf("no lab in %s: %w", dir, err)
	}
	return l, nil
}

func (l *Lab) setUp(options Options) error {
	jars, err := Jars()
	if err != nil {
		return err
	}
	if l.dir, err = makeFolder(options.Dir); err != nil {
		return err
	}
	if l.ports, err = claimPorts(); err != nil {
		return err
	}
	if err := replaceLink(jars, l.path("share", "hadoop")); err != nil {
		return err
	}
	l.chooseSettings(options)
	if l.native {
		if err := l.buildNativeLibrary(); err != nil {
			return err
		}
	}
	if options.TLS {
		if err := l.writeStores(); err != nil {
			return err
		}
	}
	if err := l.writeConf(); err != nil || !options.Kerberos {
		return err
	}
	if err := l.writeRealm(); err != nil {
		return err
	}
	return l.Start(KDC)
}

func (l *Lab) chooseSettings(options Options) {
	l.settings, l.secondNode = clusterSettings(l.dir, l.ports), secondNodeSettings(l.dir, l.ports)
	if l.native {
		maps.Copy(l.settings, nativeSettings)
	}
	for _, key := range []string{"yarn.app.mapreduce.am.admin-command-opts", "mapreduce.admin.map.child.java.opts", "mapreduce.admin.reduce.child.java.opts"} {
		l.settings[key] = strings.Join(l.sharedJVMFlags(options.Kerberos), " ")
	}
	if options.Kerberos {
		maps.Copy(l.settings, l.kerberosSettings(options))
	}
	if options.TLS {
		l.settings["dfs.http.policy"] = "HTTP_AND_HTTPS"
	}
	if options.TwoManagers {
		l.pairManagers()
	}
	if options.Registry {
		l.addRegistry()
	}
	if options.TwoNameNodes {
		l.pairNameNodes()
	}
	maps.Copy(l.settings, options.Settings)
}

// Dir returns the lab's folder, which is HADOOP_HOME.
func (l *Lab) Dir() string { return l.dir }

// ConfDir returns the folder of the site files.
func (l *Lab) ConfDir() string { return l.path("etc", "hadoop") }

func (l *Lab) confPath(name string) string { return filepath.Join(l.ConfDir(), name) }

// Setting returns the value that the site files give to key, or "" if they give none.
func (l *Lab) Setting(key string) string { return l.settings[key] }

// Settings returns a copy of all that the site files give.
func (l *Lab) Settings() map[string]string { return maps.Clone(l.settings) }

// Close stops every daemon, gives the ports back and removes a temporary folder.
func (l *Lab) Close() error {
	// Nodes go first, so that they can unregister.
	err := errors.Join(l.Stop(Bobbin, SecondBobbin, NodeManager), l.Stop(SharedCacheManager),
		l.Stop(ResourceManager, SecondResourceManager, DataNode, NameNode, SecondNameNode), l.Stop(ZooKeeper, KDC))
	for _, login := range l.goLogins {
		login.Destroy()
	}
	clear(l.goLogins)
	if l.ports != nil {
		err = errors.Join(err, l.ports.release())
		l.ports = nil
	}
	if l.temporary {
		err = errors.Join(err, os.RemoveAll(l.dir))
	}
	return err
}

func (l *Lab) path(elements ...string) string {
	return filepath.Join(l.dir, filepath.Join(elements...))
}
