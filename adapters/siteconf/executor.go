package siteconf

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"

	"bobbin/adapters/settings/keys"
)

const executorFile = "container-executor.cfg"

var executorDefaults = keys.ExecutorDefaults()

// Executor reads container-executor.cfg, which has keys and problems of its own. It
// reports whether the operator has spoken: through that file, or by overriding one of its keys.
func (c *Config) Executor() (executor *Config, given bool) {
	executor = &Config{settings: map[string]setting{}}
	if c.dir != "" {
		path := filepath.Join(c.dir, executorFile)
		content, err := readFile(c.files, path)
		given = !errors.Is(err, fs.ErrNotExist)
		if err == nil {
			err = executor.readEntries(path, content)
		}
		if given && err != nil {
			executor.complaints = append(executor.complaints, err)
		}
	}
	for key, value := range executorDefaults {
		executor.noteAsked(key, true)
		if override := c.settings[key]; override.origin == commandLine {
			executor.settings[key], given = override, true
		} else if _, set := executor.settings[key]; !set {
			executor.settings[key] = setting{value: value, origin: builtIn}
		}
	}
	return executor, given
}

// readEntries follows Hadoop: "#" starts a comment anywhere, an empty value is none, and the first value wins.
func (c *Config) readEntries(path string, content []byte) error {
	text, _, err := transcode(path, content) // a comment may be in any encoding
	if err != nil {
		return err
	}
	var mistakes []error
	section := ""
	for i, line := range strings.Split(text, "\n") {
		at := position{file: path, line: i + 1}
		line, _, _ = strings.Cut(line, "#")
		if strings.TrimLeftFunc(line, unicode.IsSpace) == line && line != "" {
			section = "" // whose entries are indented
		}
		line = strings.TrimSpace(line)
		key, value, isEntry := strings.Cut(line, "=")
		key, value = strings.TrimSpace(key), strings.TrimSpace(value)
		if _, isSections := executorDefaults[section+"."+key]; isSections && isEntry {
			key = section + "." + key
		}
		isOwn := section == "" || strings.HasPrefix(key, section+".")
		switch _, seen := c.settings[key]; {
		case line == "":
		case !isEntry && strings.HasPrefix(line, "[") && strings.HasSuffix(line, "]"):
			section = strings.TrimSpace(line[1 : len(line)-1])
		case !isEntry || key == "":
			mistakes = append(mistakes, at.errorf("want key=value, [section] or a # comment, not %.60q", line))
		default:
			if err := checkEntry(section, key, value); err != nil {
				mistakes = append(mistakes, at.errorf("%w", err))
			} else if isOwn && value != "" && !seen {
				c.settings[key] = setting{value: value, origin: at.String()}
			}
		}
	}
	return errors.Join(mistakes...)
}

// checkEntry refuses what Hadoop would pass over in silence, and so leave a user unbanned.
func checkEntry(section, key, value string) error {
	if _, known := executorDefaults[key]; !known {
		for meant := range executorDefaults {
			if levenshtein.ComputeDistance(strings.ToLower(key), meant) <= 2 && !strings.HasPrefix(key, ";") {
				return fmt.Errorf("unknown key %q; did you mean %s?", key, meant)
			}
		}
		return nil
	}
	if strings.HasPrefix(key, "docker.") || strings.HasPrefix(key, "runc.") { // a path may have any sign in it
		return nil
	}
	if section != "" {
		return fmt.Errorf("%s has no effect within [%s]; move it above the first section", key, section)
	}
	for item := range strings.SplitSeq(value, ",") {
		if strings.ContainsFunc(strings.Trim(item, " \t"), isStray) {
			return fmt.Errorf("%s = %q: write values without quotes, and only commas between them", key, value)
		}
	}
	return nil
}

func isStray(r rune) bool {
	return unicode.IsSpace(r) || !unicode.IsGraphic(r) || unicode.Is(unicode.Quotation_Mark, r) || strings.ContainsRune(";[]=\uFFFD", r)
}
