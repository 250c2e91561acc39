package linux

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"testing"

	"bobbin/adapters/linux/internal/linuxtest"
	"bobbin/adapters/linux/internal/wire"
	"bobbin/domain"
	"bobbin/ports"
	"bobbin/ports/porttest"
)

// overTheSocket returns the warden as a node's process sees it.
func (r *rig) overTheSocket() Host {
	near, far, err := wire.Pair()
	must(r.t, err)
	served := make(chan error, 1)
	go func() { served <- serve(r.Host, near) }()
	client, err := wire.Dial[request, response](far)
	must(r.t, err)
	r.t.Cleanup(func() {
		client.Close()
		must(r.t, <-served)
	})
	return remote(client)
}

func scopeOf(tenant domain.Tenant) ports.LogScope {
	return ports.LogScope{App: appOf(tenant), Tenant: tenant}
}

func contentOf(file *os.File, err error) string {
	if err != nil {
		return err.Error()
	}
	defer file.Close()
	content, err := io.ReadAll(file)
	if err != nil {
		return err.Error()
	}
	return string(content)
}

// allLogs returns "container/name=content" for each file but the launch's own.
func allLogs(t *testing.T, host Host, scope ports.LogScope) string {
	t.Helper()
	listed, err := host.ListLogs(t.Context(), scope)
	must(t, err)
	var all []string
	for _, container := range listed {
		for _, file := range container.Files {
			if content := contentOf(host.OpenLog(t.Context(), scope, file)); !strings.HasPrefix(file.Name, "prelaunch.") {
				equal(t, "the size of "+file.Name, file.Size, int64(len(content)))
				all = append(all, fmt.Sprintf("%d/%s=%s", container.Container.Seq, file.Name, content))
			}
		}
	}
	return strings.Join(all, " ")
}

const (
	nameDirs  = `logs1=${LOG_DIRS%,*} logs2=${LOG_DIRS#*,} out1=${LOCAL_DIRS%,*}/output/m out2=${LOCAL_DIRS#*,}/output/m; mkdir -p $out1 $out2; `
	writeBoth = nameDirs + `printf one >$logs1/b; printf two >$logs2/b; printf three >$logs2/a; ln $logs2/a $logs2/c; chmod 600 $logs1/b
		mkdir $logs1/nested; printf beneath >$logs1/nested/d; printf data >$out2/file.out; printf index >$out1/file.out.index`
)

func readsLogsAndOutputs(t *testing.T, r *rig) {
	t.Helper()
	ctx, host, scope := t.Context(), r.overTheSocket(), scopeOf(r.alice)
	equal(t, "logs before any launch", allLogs(t, host, scope), "")
	r.run(r.alice, writeBoth)
	r.run(r.alice, nameDirs+"printf four >$logs1/e")
	const want = "1/a=three 1/b=one 1/b=two 1/c=three 1/nested/d=beneath 2/e=four"
	equal(t, "the logs", allLogs(t, host, scope), want)
	narrow := scope
	narrow.Container = r.launched[1].Container
	equal(t, "one container's", allLogs(t, host, narrow), "2/e=four")

	output := ports.AppFile{App: scope.App, Tenant: r.alice, Path: "output/m/file.out"}
	equal(t, "the data", contentOf(host.OpenAppFile(ctx, output)), "data")
	output.Path += ".index"
	equal(t, "the index", contentOf(host.OpenAppFile(ctx, output)), "index")
	output.Path = "output/other/file.out"
	_, err := host.OpenAppFile(ctx, output)
	equal(t, "a missing output is told apart", errors.Is(err, fs.ErrNotExist), true)

	must(t, porttest.Tell(ctx, r, domain.HandOverLogs{App: scope.App, Tenant: r.alice}))
	if r.alice.UID != 0 {
		must(t, r.scrub(r.alice))
		must(t, r.claim(domain.Tenant{User: "carol", UID: r.alice.UID}))
	}
	equal(t, "the logs, asked for under the former uid", allLogs(t, host, scope), want)
	scope.Tenant.UID = 0
	equal(t, "the node's logs", allLogs(t, host, scope), want)
}

func TestLogsAndOutputsAreReadInEveryMode(t *testing.T) {
	t.Parallel()
	readsLogsAndOutputs(t, openRig(t))
	readsLogsAndOutputs(t, openRig(t, withoutPool))
}

func TestLogsAndOutputsAreReadWithoutRoot(t *testing.T) {
	t.Parallel()
	linuxtest.WithoutRoot(t, func(t *testing.T) { readsLogsAndOutputs(t, openRig(t)) })
}

func TestLogsAndOutputsOfRealAccountsAreRead(t *testing.T) {
	t.Parallel()
	withOwnAccounts(t, func(t *testing.T) {
		readsLogsAndOutputs(t, openRig(t, asSubmitter))
		readsLogsAndOutputs(t, openRig(t, asLocalUser))
	})
}

func TestWhatIsPlantedAmongLogsAndOutputsIsNotRead(t *testing.T) {
	t.Parallel()
	r := pooledRig(t)
	ctx, host, scope := t.Context(), r.overTheSocket(), scopeOf(r.alice)
	secret := r.write("secrets/file.out", "secret", 0o600)
	must(t, os.Chown(secret, int(r.alice.UID), int(r.alice.UID))) // so that only its place is against it
	launch := r.start(r.alice, nameDirs+`ln -s `+secret+` $logs1/link; mkfifo $logs1/fifo $out1/file.out; ln -s `+secret+` $out1/file.out.index
		rmdir $logs2; ln -s `+r.path("secrets")+` $logs2; ln -s `+r.path("secrets")+` $out1/../linked; mkdir $out1/../hard`)
	for name, owner := range map[string]uint32{"roots": 0, "nodes": r.config.Node.UID, "bobs": uint32(r.bob.UID)} {
		file := r.write(name, "secret", 0o600)
		must(t, errors.Join(os.Chown(file, int(owner), int(owner)), os.Link(file, logDir(launch)+"/"+name)))
	}
	must(t, os.Link(r.path("bobs"), appDir(launch, 0)+"/output/hard/file.out"))

	for output, cause := range map[ports.AppFile]string{
		{Path: "output/m/file.out"}: "not a regular file", {Path: "output/m/file.out.index"}: "symbolic links", {Path: "output/linked/file.out"}: "symbolic links",
		{Path: "output/hard/file.out"}: "not a regular file of uid", {Path: "output/../output/m/file.out"}: "not a file name",
		{Disk: r.dir, Path: "output/m/file.out"}: "not one of this node's directories",
	} {
		output.App, output.Tenant = scope.App, r.alice
		_, err := host.OpenAppFile(ctx, output)
		refused(t, err, cause)
	}
	for _, name := range []string{"output/linked/file.out", "output/linked", "output/m/file.out.index"} {
		_, err := host.RemoveAppFile(ctx, ports.AppFile{App: scope.App, Tenant: r.alice, Path: name})
		must(t, err)
		must(t, host.RemoveAppFiles(ctx, ports.AppFile{App: scope.App, Tenant: r.alice, Path: "output/linked"}, "file"))
		equal(t, "what a link led to, after the removal of "+name, contentOf(os.Open(secret)), "secret")
	}
	first, second := r.config.LogDirs[0], r.config.LogDirs[1]
	for range 2 {
		equal(t, "the logs", allLogs(t, host, scope), "")
		for file, cause := range map[ports.LogFile]string{
			{Disk: first, Name: "link"}: "symbolic links", {Disk: second, Name: "file.out"}: "symbolic links", {Disk: first, Name: "fifo"}: "not a regular file",
			{Disk: first, Name: "roots"}: "not a regular file", {Disk: first, Name: "bobs"}: "not a regular file", {Disk: first, Name: "nodes"}: "hard link",
			{Disk: first, Name: "../x"}: "not a file name", {Disk: r.dir, Name: "roots"}: "not one of this node's directories",
		} {
			file.Container = launch.Container
			_, err := host.OpenLog(ctx, scope, file)
			refused(t, err, cause)
		}
		must(t, porttest.Tell(ctx, r, domain.HandOverLogs{App: scope.App, Tenant: r.alice}))
	}
}

func TestAServiceRemovesOnlyWhatItNames(t *testing.T) {
	t.Parallel()
	r := pooledRig(t)
	ctx, host := t.Context(), r.overTheSocket()
	r.run(r.alice, `for dir in ${LOCAL_DIRS//,/ }; do cd $dir; mkdir -p dag_1/a_1_x/deep dag_1/a_10_x dag_10 dag_2; touch dag_2/block; done`)
	file := func(disk, path string) ports.AppFile {
		return ports.AppFile{App: appOf(r.alice), Tenant: r.alice, Disk: disk, Path: path}
	}
	for _, c := range []struct {
		file  ports.AppFile
		found bool
	}{{file(r.config.LocalDirs[0], "dag_2/block"), true}, {file(r.config.LocalDirs[0], "dag_2/block"), false}, {file("", "dag_10"), true}, {file("", "no/such"), false}} {
		found, err := host.RemoveAppFile(ctx, c.file)
		must(t, err)
		equal(t, "whether there was a "+c.file.Path, found, c.found)
	}
	must(t, host.RemoveAppFiles(ctx, file("", "dag_1"), "a_1_"))
	foreign := file("", "dag_1")
	foreign.Tenant.UID = r.bob.UID
	_, err := host.RemoveAppFile(ctx, foreign)
	refused(t, err, "does not run the work of")
	left := r.run(r.alice, `for dir in ${LOCAL_DIRS//,/ }; do cd $dir; find dag*; done | sort | uniq -c | xargs`)
	equal(t, "what is left on the two disks", left, "2 dag_1 2 dag_1/a_10_x 2 dag_2 1 dag_2/block")
}

func TestOnlyTheLeasesHolderIsReadFor(t *testing.T) {
	t.Parallel()
	r := pooledRig(t)
	r.run(r.alice, writeBoth)
	for _, tenant := range []domain.Tenant{r.bob, {User: "bob", UID: r.alice.UID}, {User: "alice", UID: r.bob.UID}, {User: "alice"}} {
		listed, err := r.ListLogs(t.Context(), ports.LogScope{App: appOf(r.alice), Tenant: tenant})
		refused(t, err, "does not run the work of")
		equal(t, "containers listed", len(listed), 0)
		if _, err := r.OpenAppFile(t.Context(), ports.AppFile{App: appOf(r.alice), Tenant: tenant, Path: "output/m/file.out"}); err == nil {
			t.Errorf("alice's output was opened for %+v", tenant)
		}
	}
}

func TestALogIsRemovedOnlyIfItIsUnchanged(t *testing.T) {
	t.Parallel()
	r := openRig(t)
	ctx, host, scope := t.Context(), r.overTheSocket(), scopeOf(r.alice)
	r.run(r.alice, nameDirs+"for name in a b c; do printf old >$logs1/$name; done")
	listed, err := host.ListLogs(ctx, scope)
	must(t, err)
	files := listed[0].Files
	dir := logDir(domain.Launch{Placement: r.launched[0], LogDirs: r.config.LogDirs})
	must(t, errors.Join(os.WriteFile(dir+"/b", []byte("longer"), 0), os.Chtimes(dir+"/b", files[1].Modified, files[1].Modified)))
	must(t, os.Chtimes(dir+"/c", files[2].Modified, files[2].Modified.AddDate(0, 0, 1)))
	for range 2 {
		for i, want := range []bool{true, false, false} {
			gone, err := host.RemoveLog(ctx, scope, files[i])
			must(t, err)
			equal(t, files[i].Name+" is gone", gone, want)
		}
	}
	equal(t, "what is left", allLogs(t, host, scope), "1/b=longer 1/c=old")
	_, err = host.OpenLog(ctx, scope, files[0])
	equal(t, "a missing log is told apart", errors.Is(err, fs.ErrNotExist), true)
}

func TestAListingIsBoundedAndSaysSo(t *testing.T) {
	t.Parallel()
	r := pooledRig(t)
	dir := logDir(r.start(r.alice, ""))
	const bound = 100_000
	for i := range bound { // links, which cost less than files
		must(t, os.Link(dir+[]string{"/prelaunch.out", "/prelaunch.err"}[i%2], fmt.Sprint(dir, "/", i)))
	}
	listed, err := r.overTheSocket().ListLogs(t.Context(), scopeOf(r.alice))
	refused(t, err, "more than 100000 log files")
	equal(t, "the files listed, beside their directory", len(listed[0].Files), bound-1)
}
