package yarn

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io/fs"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/benbjohnson/clock"

	"bobbin/adapters/internal/pb"
	"bobbin/domain"
)

// keyDir is a node's directory, over several runs of the node.
type keyDir struct {
	*os.Root
	t     *testing.T
	clock *clock.Mock
	log   bytes.Buffer
}

func newKeyDir(t *testing.T) *keyDir {
	root, err := os.OpenRoot(t.TempDir())
	must(t, err)
	t.Cleanup(func() { root.Close() })
	return &keyDir{Root: root, t: t, clock: clock.NewMock()}
}

func (d *keyDir) open(recovery bool) (*Keyring, error) {
	return OpenKeyring(KeyringOptions{
		Algorithm: "HmacSHA1", Dir: d.Root, Recover: recovery, clock: d.clock, Log: slog.New(slog.NewTextHandler(&d.log, nil)),
	})
}

// restart returns the keyring of a new run, which was then given these keys in turn.
func (d *keyDir) restart(ids ...int32) *Keyring {
	d.t.Helper()
	keys, err := d.open(true)
	must(d.t, err)
	for _, id := range ids {
		keys.install(containerKey(id), nodeKey(id))
		keys.trySave()
	}
	return keys
}

func (d *keyDir) read(name string) []byte {
	d.t.Helper()
	content, err := d.ReadFile(name)
	must(d.t, err)
	return content
}

func (d *keyDir) names() []string {
	names, err := fs.Glob(d.FS(), "*")
	must(d.t, err)
	return names
}

// trackerOf has a ResourceManager whose keys are always those with this id.
func trackerOf(t *testing.T, keys *Keyring, id int32, finish ...domain.AppID) *Tracker {
	return newTracker(t, TrackerOptions{Keys: keys, Addresses: []string{serveManager(t,
		&pb.RegisterNodeManagerResponse{ContainerTokenMasterKey: containerKey(id), NmTokenMasterKey: nodeKey(id)},
		always(&pb.NodeHeartbeatResponse{
			ContainerTokenMasterKey: containerKey(id), NmTokenMasterKey: nodeKey(id), ApplicationsToCleanup: convertAll(finish, encodeAppID),
		}, nil),
	)}})
}

func register(t *testing.T, tracker *Tracker, running ...domain.AppID) {
	t.Helper()
	_, err := tracker.Register(t.Context(), domain.Registration{Apps: running})
	must(t, err)
}

func heartbeat(t *testing.T, tracker *Tracker) {
	t.Helper()
	_, err := tracker.Heartbeat(t.Context(), domain.Report{})
	must(t, err)
}

// startUnder starts a container with an NMToken and a container token of these keys.
func startUnder(t *testing.T, keys *Keyring, nodeTokenKey, containerTokenKey int32) {
	t.Helper()
	_, err := start(t, serve(t, answers(nil), keys).master(nodeTokenKey), issueContainerToken(t, 1, testNode, containerTokenKey))
	must(t, err)
}

func TestCurrentPreviousAndLastStartKeysSurviveARestart(t *testing.T) {
	dir := newKeyDir(t)
	keys := dir.restart()
	register(t, trackerOf(t, keys, 1))
	startUnder(t, keys, 1, 1)
	for id := int32(2); id <= 4; id++ {
		heartbeat(t, trackerOf(t, dir.restart(), id))
	}

	keys = dir.restart()
	stranger := domain.AttemptID{App: testAttempt.App, Seq: 2}
	for id, want := range map[int32]bool{1: false, 2: false, 3: true, 4: true} {
		if container, node := keys.containerTokenKey(id) != nil, keys.nodeTokenKey(stranger, id) != nil; container != want || node != want {
			t.Errorf("key %d is known for container tokens: %v, and for another attempt's NMTokens: %v; want %v", id, container, node, want)
		}
	}
	startUnder(t, keys, 1, 3)
	startUnder(t, keys, 3, 4)
	if info, err := dir.Stat(keyFileName); err != nil || info.Mode() != 0o600 || len(dir.names()) != 1 {
		t.Errorf("got %v, %v among %q; want one file that only its owner can read", info, err, dir.names())
	}
}

func TestAKeyFileOfTheFirstFormatOpensWhole(t *testing.T) {
	dir := newKeyDir(t)
	stored, err := os.ReadFile("testdata/keys.format1")
	must(t, errors.Join(err, dir.WriteFile(keyFileName, stored, 0o600)))
	keys := dir.restart()
	startUnder(t, keys, 1, 2) // the attempt's last start, and the previous key
	startUnder(t, keys, 2, 3)
	startUnder(t, keys, 3, 3)
}

func TestNothingIsWrittenUnlessAKeyChanges(t *testing.T) {
	dir := newKeyDir(t)
	first := dir.restart(1)
	startUnder(t, first, 1, 1)
	second := dir.restart()
	must(t, dir.Remove(keyFileName)) // a write would bring it back

	for _, keys := range []*Keyring{first, second} {
		tracker := trackerOf(t, keys, 1, domain.AppID{Cluster: 1, Seq: 1})
		register(t, tracker, testAttempt.App)
		heartbeat(t, tracker)
		startUnder(t, keys, 1, 1)
	}
	if written := dir.names(); len(written) > 0 {
		t.Errorf("wrote %q", written)
	}
}

func TestEachOfManyConcurrentStartsIsSaved(t *testing.T) {
	dir := newKeyDir(t)
	keys := dir.restart()
	var starts sync.WaitGroup
	for seq := range int32(32) {
		starts.Go(func() {
			attempt := domain.AttemptID{App: testAttempt.App, Seq: seq}
			saveErr := keys.awaitSaved(t.Context(), keys.recordStart(attempt, &masterKey{ID: seq, Secret: []byte("k")}))
			restarted, err := dir.open(true)
			if err = errors.Join(saveErr, err); err != nil || restarted.nodeTokenKey(attempt, seq) == nil {
				t.Errorf("the key of %s was not saved: %v", attempt, err)
			}
		})
	}
	starts.Wait()
}

func TestKeysOfApplicationsThatAreGoneAreDropped(t *testing.T) {
	attempt := func(app int32) domain.AttemptID {
		return domain.AttemptID{App: domain.AppID{Cluster: 1, Seq: app}, Seq: 1}
	}
	running, finished, vanished, newcomer := attempt(1), attempt(2), attempt(3), attempt(4)
	old := &masterKey{ID: 1, Secret: []byte("old")}
	dir := newKeyDir(t)
	keys := dir.restart()
	for _, a := range []domain.AttemptID{running, finished, vanished} {
		must(t, keys.awaitSaved(t.Context(), keys.recordStart(a, old)))
	}

	keys = dir.restart()
	keys.recordStart(newcomer, old) // after the registration was drawn up
	tracker := trackerOf(t, keys, 9, finished.App)
	register(t, tracker, running.App, finished.App)
	heartbeat(t, tracker)

	keys = dir.restart()
	for a, want := range map[domain.AttemptID]bool{running: true, finished: false, vanished: false, newcomer: true} {
		if got := keys.nodeTokenKey(a, old.ID) != nil; got != want {
			t.Errorf("the key of %s is kept: %v, want %v", a, got, want)
		}
	}
}

func TestOnlyAStartWithANewKeyWaitsForAFailingDisk(t *testing.T) {
	dir := newKeyDir(t)
	keys := dir.restart(1)
	startUnder(t, keys, 1, 1)
	must(t, dir.MkdirAll(unfinishedKeyFile+"/obstacle", 0o700))
	heartbeat(t, trackerOf(t, keys, 2))
	startUnder(t, keys, 1, 2)

	impatient, giveUp := context.WithCancel(t.Context())
	giveUp()
	if err := keys.awaitSaved(impatient, keys.recordStart(testAttempt, keys.nodeTokenKey(testAttempt, 2))); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, though the key cannot be saved", err)
	}
	if got := strings.Count(dir.log.String(), "cannot save the master keys"); got != 1 {
		t.Errorf("want one complaint, got:\n%s", &dir.log)
	}

	client, token, answered := serve(t, answers(nil), keys).master(2), issueContainerToken(t, 2, testNode, 2), make(chan error, 1)
	go func() {
		_, err := start(t, client, token)
		answered <- err
	}()
	for range 20 {
		dir.clock.Add(saveRetryInterval)
	}
	if len(answered) > 0 {
		t.Fatalf("answered with %v before the key was saved", <-answered)
	}
	must(t, dir.RemoveAll(unfinishedKeyFile))
	for len(answered) == 0 {
		dir.clock.Add(saveRetryInterval)
	}
	must(t, <-answered)
	startUnder(t, dir.restart(3, 4), 2, 4)
}

func TestADamagedKeyFileIsReportedAndKept(t *testing.T) {
	dir := newKeyDir(t)
	dir.restart(1)
	whole := dir.read(keyFileName)
	flipped := func(at int) []byte {
		content := slices.Clone(whole)
		content[at] ^= 2
		return content
	}
	damages := [][]byte{{}, whole[:len(whole)/2], make([]byte, len(whole)), flipped(checksumSize), flipped(len(whole) / 2)}
	for _, damaged := range damages {
		must(t, dir.WriteFile(keyFileName, damaged, 0o600))
		if dir.restart().ready() {
			t.Errorf("took keys from %q", damaged)
		}
	}
	dir.restart(2)
	startUnder(t, dir.restart(), 2, 2)
	for _, damaged := range damages {
		if !slices.ContainsFunc(dir.names(), func(name string) bool {
			return bytes.Equal(dir.read(name), damaged) && strings.Contains(dir.log.String(), name)
		}) {
			t.Errorf("no copy of %q is named in:\n%s", damaged, &dir.log)
		}
	}
}

func TestAKeyFileFromANewerReleaseIsLeftAlone(t *testing.T) {
	dir := newKeyDir(t)
	rest := append([]byte{keyFormat + 1}, "not even JSON"...)
	newer := append(binary.BigEndian.AppendUint32(nil, crc32.Checksum(rest, castagnoli)), rest...)
	must(t, dir.WriteFile(keyFileName, newer, 0o600))

	_, err := dir.open(true)
	wantFailure(t, err, keyFileName, "newer Bobbin")
	keys, err := dir.open(false)
	must(t, err)
	register(t, trackerOf(t, keys, 1))
	if got := dir.read(keyFileName); !bytes.Equal(got, newer) {
		t.Errorf("the file now holds %q", got)
	}
}

func TestWithoutRecoveryNoKeyStaysOnDisk(t *testing.T) {
	dir := newKeyDir(t)
	dir.restart(1)
	keys, err := dir.open(false)
	must(t, err)
	if keys.ready() {
		t.Error("the keys of the earlier run are in use")
	}
	register(t, trackerOf(t, keys, 2))
	startUnder(t, keys, 2, 2)
	if left := dir.names(); len(left) > 0 {
		t.Errorf("found %q", left)
	}
}
