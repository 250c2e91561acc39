package wire

import "fmt"

// ExceptionError fails one request, and leaves the connection open. Spark takes that for final, while it retries when a connection closes.
// Its text begins as Java's does, since people and their tools search executors' logs for that.
type ExceptionError struct{ text string }

func (e *ExceptionError) Error() string { return e.text }

// Exception is a Java class.
type Exception string

// Those that Spark's own service throws.
const (
	Runtime         Exception = "java.lang.RuntimeException"
	IllegalArgument Exception = "java.lang.IllegalArgumentException"
	IllegalState    Exception = "java.lang.IllegalStateException"
	OutOfBounds     Exception = "java.lang.IndexOutOfBoundsException"
	Security        Exception = "java.lang.SecurityException"
	Unsupported     Exception = "java.lang.UnsupportedOperationException"
)

// Errorf returns an [ExceptionError]. It cuts the message short, since that may quote a request.
func (e Exception) Errorf(format string, args ...any) error {
	return &ExceptionError{fmt.Sprintf("%s: %.2000s", e, fmt.Sprintf(format, args...))}
}

// ErrNoMerging is how Spark's service answers all of push-based shuffle, unless a merger is configured.
var ErrNoMerging = Unsupported.Errorf("Cannot handle shuffle block merge")

// Absent is the failure of a request for a cached partition that is not there.
func (f Frame) Absent() error {
	if f.Type == StreamRequest {
		return &ExceptionError{fmt.Sprintf("Stream '%s' was not found.", f.Body)}
	}
	return IllegalState.Errorf("Chunk was not found")
}
