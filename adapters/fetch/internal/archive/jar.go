package archive

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"bobbin/adapters/fetch/internal/tree"
	"bobbin/adapters/internal/javaregexp"
)

// JarMatching returns an Unpacker that keeps a jar under name, beside those of
// its files whose whole names match pattern. An empty pattern matches all.
func JarMatching(name, pattern string) (Unpacker, error) {
	matches, err := compileWhole(cmp.Or(pattern, "(?s).*"))
	if err != nil {
		return nil, fmt.Errorf("the pattern %q is not supported: %w", pattern, err)
	}
	wanted := func(entry string) bool {
		return !strings.HasSuffix(entry, "/") && path.Join("/", entry) != "/"+name && matches(entry)
	}
	return func(w *tree.Writer, in Input) error {
		jar, err := w.Keep(name, in.Content, in.Size)
		if err != nil {
			return err
		}
		err = zipUnpacker{wanted: wanted}.unpackFile(w, jar, in.From)
		return cmp.Or(jar.Close(), err)
	}, nil
}

// compileWhole matches as Java's Matcher.matches does.
func compileWhole(pattern string) (func(string) bool, error) {
	expression, err := javaregexp.Compile(pattern)
	if err != nil {
		return nil, err
	}
	expression.Longest()
	return func(name string) bool {
		span := expression.FindStringIndex(name)
		return span != nil && span[0] == 0 && span[1] == len(name)
	}, nil
}
