#!/bin/bash
# Stands in for yarn, hadoop and hdfs, which Maven lacks. The test puts "java=(...)" in /etc/hadoop/java.
. /etc/hadoop/java
case $1 in
jar) class=util.RunJar ;;
fs | dfs) class=fs.FsShell ;;
credential) class=security.alias.CredentialShell ;;
logs) class=yarn.client.cli.LogsCLI ;;
node) class=yarn.client.cli.NodeCLI ;;
rmadmin) class=yarn.client.cli.RMAdminCLI ;;
nodemanager) class=yarn.server.nodemanager.NodeManager ;;
*) echo "the stand-in for $0 has no command $1" >&2 && exit 2 ;;
esac
shift
# shellcheck disable=SC2086
exec "${java[0]}" $HADOOP_CLIENT_OPTS "${java[@]:1}" "org.apache.hadoop.$class" "$@"
