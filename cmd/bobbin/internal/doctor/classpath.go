package doctor

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const (
	yarnClassPath      = "yarn.application.classpath"
	mapReduceClassPath = "mapreduce.application.classpath"
)

// defaultClassPaths are what Hadoop's clients use when the key is not set.
var defaultClassPaths = map[string][]string{
	yarnClassPath: {
		"$HADOOP_COMMON_HOME/share/hadoop/common/*", "$HADOOP_COMMON_HOME/share/hadoop/common/lib/*",
		"$HADOOP_HDFS_HOME/share/hadoop/hdfs/*", "$HADOOP_HDFS_HOME/share/hadoop/hdfs/lib/*",
		"$HADOOP_YARN_HOME/share/hadoop/yarn/*", "$HADOOP_YARN_HOME/share/hadoop/yarn/lib/*",
	},
	mapReduceClassPath: {"$HADOOP_MAPRED_HOME/share/hadoop/mapreduce/*", "$HADOOP_MAPRED_HOME/share/hadoop/mapreduce/lib/*"},
}

// classPaths only warns, since a job may bring its own jars, or a client have other settings than this worker's copy.
func (p *checkup) classPaths() []Finding {
	site, inherited := p.config.Aside(), p.containerVariables()
	findings := p.classPath(yarnClassPath, inherited)
	if site.String("mapreduce.framework.name") != "yarn" && site.String(mapReduceClassPath) == "" {
		return findings
	}
	for _, key := range []string{"yarn.app.mapreduce.am.admin.user.env", "yarn.app.mapreduce.am.env"} {
		for _, assignment := range site.List(key) {
			name, value, _ := strings.Cut(assignment, "=")
			inherited[name], _ = expand(value, inherited)
		}
		for name, value := range site.Prefixed(key + ".") {
			inherited[strings.TrimPrefix(name, key+".")], _ = expand(value, inherited)
		}
	}
	return append(findings, p.classPath(mapReduceClassPath, inherited)...)
}

// containerVariables returns those that the node gives a container whose application sets none.
func (p *checkup) containerVariables() map[string]string {
	env, variables := &p.node.Host.Environment, map[string]string{}
	for _, name := range env.Whitelist {
		variables[name] = env.Variables[name]
	}
	for name, value := range env.Admin {
		variables[name], _ = expand(value, env.Variables)
	}
	return variables
}

var variable = regexp.MustCompile(`\$(\w+)|\$\{(\w+)\}|\{\{(\w+)\}\}`)

// expand also returns the variables that have no value.
func expand(text string, variables map[string]string) (expanded string, unset []string) {
	expanded = variable.ReplaceAllStringFunc(text, func(reference string) string {
		name := strings.Trim(reference, "${}")
		if variables[name] == "" {
			unset = append(unset, name)
		}
		return variables[name]
	})
	return expanded, unset
}

// jarSurvey is what the entries of a class path come to on this host.
type jarSurvey struct {
	jars int
	// unset has variables, and the other two have entries.
	unset, empty, closed []string
}

func (p *checkup) classPath(key string, variables map[string]string) (findings []Finding) {
	entries, name := p.config.Aside().List(key), key
	if len(entries) == 0 {
		entries, name = defaultClassPaths[key], "the default of "+key
	}
	var survey jarSurvey
	for entry := range strings.SplitSeq(strings.ReplaceAll(strings.Join(entries, ":"), "<CPS>", ":"), ":") {
		p.surveyEntry(&survey, entry, variables)
	}
	warn := func(remedy, format string, items []string) {
		if len(items) > 0 {
			findings = append(findings, Finding{Level: Warning, Topic: "jobs", Text: fmt.Sprintf(format, name, strings.Join(items, ", ")), Remedy: remedy})
		}
	}
	warn(p.howToSet(survey.unset), "%s lacks jars, since containers get no %s", survey.unset)
	warn("Install Hadoop there, or correct HADOOP_HOME in /etc/default/bobbin, or correct "+key+".", "%s finds no jars in %s", survey.empty)
	warn("Let all accounts read them, and enter the directories above them.", "%s has jars that containers cannot read, in %s", survey.closed)
	if len(findings) == 0 && survey.jars > 0 {
		findings = append(findings, sound("jobs", "%s holds %d jars", name, survey.jars))
	}
	return findings
}

func (p *checkup) surveyEntry(survey *jarSurvey, entry string, variables map[string]string) {
	entry, unset := expand(entry, variables)
	// Another file is for settings. Only the container has its directory, and only the client the likes of ${hdp.version}.
	if !strings.HasSuffix(entry, "*") && !isJar(entry) || slices.Contains(unset, "PWD") || strings.Contains(entry, "$") {
		return
	}
	if len(unset) > 0 {
		survey.unset = slices.Compact(slices.Sorted(slices.Values(append(survey.unset, unset...))))
		return
	}
	for part := range strings.SplitSeq(entry, ":") { // a variable may hold a list
		jars := jarsOf(part)
		survey.jars += len(jars)
		switch {
		case !filepath.IsAbs(part):
		case len(jars) > 0 && !p.node.ContainersCanRead(jars[0]):
			survey.closed = append(survey.closed, part)
		case len(jars) == 0 && !isSpareLibrary(part):
			survey.empty = append(survey.empty, part)
		}
	}
}

func isJar(name string) bool { return strings.EqualFold(filepath.Ext(name), ".jar") }

// jarsOf returns the files that Java takes an absolute entry for.
func jarsOf(entry string) []string {
	files := []string{entry}
	if dir, isWildcard := strings.CutSuffix(entry, "/*"); isWildcard {
		children, _ := os.ReadDir(dir) // one that cannot be read has none
		files = nil
		for _, child := range children {
			files = append(files, filepath.Join(dir, child.Name()))
		}
	}
	return slices.DeleteFunc(files, func(file string) bool {
		info, err := os.Stat(file)
		return !filepath.IsAbs(file) || !isJar(file) || err != nil || info.IsDir()
	})
}

// isSpareLibrary reports whether an entry is the lib folder beside some jars. Hadoop's own tarball lacks one of those.
func isSpareLibrary(entry string) bool {
	parent, isLibrary := strings.CutSuffix(entry, "/lib/*")
	return isLibrary && len(jarsOf(parent+"/*")) > 0
}

func (p *checkup) howToSet(variables []string) string {
	env := &p.node.Host.Environment
	absent := slices.DeleteFunc(slices.Clone(variables), func(name string) bool { return env.Variables[name] != "" })
	withheld := slices.DeleteFunc(slices.Clone(variables), func(name string) bool { return slices.Contains(env.Whitelist, name) })
	var steps []string
	if len(absent) > 0 {
		steps = append(steps, "Set HADOOP_HOME, or else "+strings.Join(absent, " and ")+", in hadoop-env.sh or /etc/default/bobbin, and give doctor the same environment.")
	}
	if len(withheld) > 0 {
		steps = append(steps, "Add "+strings.Join(withheld, " and ")+" to "+nm+"env-whitelist.")
	}
	return strings.Join(steps, " ")
}
