package wire

// The first byte of a message.
const (
	openBlocks         = 0
	registerExecutor   = 2
	streamHandle       = 3
	removeBlocks       = 7
	blocksRemoved      = 8
	fetchShuffleBlocks = 9
	getLocalDirs       = 10
	localDirs          = 11
	finalizeMerge      = 13
	fetchMergedChunks  = 15
	diagnoseCorruption = 16
	corruptionCause    = 17
)

// Message is the body of an RPCRequest.
type Message struct {
	App string
	// Executor is empty in a [Locate].
	Executor string
	// Request is one of the types below.
	Request any
}

// The requests.
type (
	// Register says where an executor keeps its files: in so many subdirectories of each of some directories.
	Register struct {
		Dirs    []string
		Subdirs int32
	}
	// Fetch opens a stream that has a chunk for each block.
	Fetch struct{ Blocks []Block }
	// FetchMerged opens a stream of so many chunks of push-based shuffle.
	FetchMerged struct{ Chunks int }
	// Remove deletes files.
	Remove struct{ Names []string }
	// Locate asks for executors' directories, from which a neighbour then reads by itself.
	Locate struct{ Executors []string }
	// Diagnose asks where a block was damaged, given the sum of what a reducer got.
	Diagnose struct {
		Block     Block
		Checksum  int64
		Algorithm string
	}
)

// ParseMessage returns [ErrMalformed], or an [ExceptionError] for a sound message that cannot be served.
// Like Spark it ignores what follows the last field.
func ParseMessage(body []byte) (Message, error) {
	d := &decoder{rest: body}
	var m Message
	var refusal error
	switch kind := d.byte(); kind {
	case registerExecutor:
		m = Message{d.string(), d.string(), Register{Dirs: d.strings(), Subdirs: d.int32()}}
		d.bytes() // the shuffle manager's class, which matters only to a merger
	case fetchShuffleBlocks:
		m.App, m.Executor = d.string(), d.string()
		m.Request, refusal = parseShuffleBlocks(d)
	case openBlocks:
		m.App, m.Executor = d.string(), d.string()
		m.Request, refusal = parseBlockNames(d.strings())
	case fetchMergedChunks:
		m = Message{d.string(), d.string(), parseMergedChunks(d)}
	case removeBlocks:
		m = Message{d.string(), d.string(), Remove{d.strings()}}
	case getLocalDirs:
		m = Message{App: d.string(), Request: Locate{d.strings()}}
	case diagnoseCorruption:
		m = Message{d.string(), d.string(), Diagnose{partition(d.int32(), d.int64(), d.int32()), d.int64(), d.string()}}
	case finalizeMerge:
		refusal = ErrNoMerging
	default:
		refusal = Unsupported.Errorf("Unexpected message: type %d", kind)
	}
	if d.err != nil {
		return Message{}, d.err
	}
	return m, refusal
}

// StreamHandle answers a [Fetch].
func StreamHandle(stream int64, chunks int) []byte {
	return appendInt32(appendInt64([]byte{streamHandle}, stream), int32(chunks))
}

// BlocksRemoved answers a [Remove].
func BlocksRemoved(count int) []byte { return appendInt32([]byte{blocksRemoved}, int32(count)) }

// LocalDirs answers a [Locate], with a list of directories for each executor.
func LocalDirs(executors []string, dirs [][]string) []byte {
	out := appendInt32(appendStrings([]byte{localDirs}, executors), int32(len(dirs)))
	var all []string
	for _, own := range dirs {
		out, all = appendInt32(out, int32(len(own))), append(all, own...)
	}
	return appendStrings(out, all)
}

// Cause is the outcome of a [Diagnose].
type Cause byte

// The causes.
const (
	DiskIssue Cause = iota
	NetworkIssue
	UnknownIssue
	ChecksumsAgree
	UnsupportedAlgorithm
)

// Answer returns the message that reports the cause.
func (c Cause) Answer() []byte { return []byte{corruptionCause, byte(c)} }
