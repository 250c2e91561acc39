package warden

import (
	"encoding/hex"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"

	"bobbin/adapters/linux/internal/safefs"
)

// A command passes through bash twice, so the second pass would take the backslash out of a $PWD that has CORP\jdoe in it.
// Such a submitter's directory is -CORP_5cjdoe. No submitter's name starts with that sign.
const spelledOut = "-"

const (
	inert = `A-Za-z0-9.@+=%~^\-\x{80}-\x{10FFFF}`
	// longestName is that of a file.
	longestName = 255
)

var (
	// The dollar at the end of a machine's account stays, since a slash follows it.
	inertName = regexp.MustCompile(`^[_` + inert + `]*\$?$`)
	active    = regexp.MustCompile(`[^` + inert + `]`)
	spelling  = regexp.MustCompile(`_[0-9a-f]{2}`)
)

// userDirName returns the name of a submitter's directory in usercache.
func userDirName(user string) string {
	if inertName.MatchString(user) {
		return user
	}
	name := spellOut(user)
	if len(name) > longestName {
		return user
	}
	return name
}

// A submitter has several directories only while a change of mode leaves their work with several accounts.
// The second of alice is -alice__2. No name that is spelled out has two such signs in a row.
const (
	ordinalSign  = "__"
	mostAccounts = 4
)

// userDirNames returns the names that a submitter's directories can have, the usual one first.
func userDirNames(user string) []string {
	names, stem := []string{userDirName(user)}, spellOut(user)+ordinalSign
	for ordinal := 2; ordinal <= mostAccounts && len(stem) < longestName; ordinal++ {
		names = append(names, stem+strconv.Itoa(ordinal))
	}
	return names
}

func spellOut(user string) string {
	return spelledOut + active.ReplaceAllStringFunc(user, func(character string) string { return fmt.Sprintf("_%x", character) })
}

// userOf undoes userDirNames.
func userOf(dirName string) string {
	name, spelled := strings.CutPrefix(dirName, spelledOut)
	if !spelled {
		return name
	}
	name, _, _ = strings.Cut(name, ordinalSign)
	return spelling.ReplaceAllStringFunc(name, func(code string) string {
		character, _ := hex.DecodeString(code[1:])
		return string(character)
	})
}

func userPaths(user string) []string {
	paths := userDirNames(user)
	for i, name := range paths {
		paths[i] = path.Join(userCaches, name)
	}
	return paths
}

// renameUserDirs migrates the directories of format 1, which all had their submitters' own names.
func (w *Warden) renameUserDirs() error {
	err := onEach(w.disksInService().local, userCaches, func(users safefs.Dir) error {
		names, err := users.Names()
		for _, name := range names {
			if !strings.HasPrefix(name, spelledOut) && !strings.HasPrefix(name, asidePrefix) && userDirName(name) != name {
				err = errors.Join(err, users.Rename(name, userDirName(name)))
			}
		}
		return err
	})
	if err != nil { // one bad disk must not keep the node down
		w.warn(fmt.Sprintf("cannot rename every submitter's directory: %v", err))
	}
	return nil
}
