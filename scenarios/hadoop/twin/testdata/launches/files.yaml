# What a container finds on the disk.

- name: the working directory
  script: 'ls -A | LC_ALL=C sort'
  differs:
    Traces of Hadoop's default executor: {log stdout: "container_tokens\nlaunch_container.sh\ntmp\n"}
- name: the directories' modes
  script: 'stat -c %a . tmp .. "$logs"'
  differs:
    The umask, and the modes of directories: {log stdout: "2750\n2750\n710\n2750\n"}
- name: every directory is writable
  script: IFS=,; for dir in . tmp $LOCAL_DIRS $LOG_DIRS; do can write touch "$dir/$CONTAINER_ID.made"; rm "$dir/$CONTAINER_ID.made"; done
- name: every disk is listed
  script: echo $LOCAL_DIRS $LOG_DIRS | tr ', ' '\n' | grep -oE '/(local|logs)[12]' | sort | tr -d '/\n'
- {name: a directory on each disk, script: 'IFS=,; for dir in $LOCAL_DIRS; do can find test -d "$dir/$CONTAINER_ID"; done'}
- name: temporary places are writable
  script: for dir in /tmp /var/tmp /dev/shm; do file=$(mktemp -p $dir) && rm $file && echo $dir; done
- name: scratch directories are writable
  script: for dir in $SCRATCH; do can write mkdir -p $dir/s3a/$CONTAINER_ID; done
- {name: the installation is readable, script: 'can read cat $HADOOP_CONF_DIR/yarn-site.xml; can list ls $HADOOP_COMMON_HOME/share/hadoop/common/*.jar'}
- {name: an empty token file, script: 'od -An -c $HADOOP_TOKEN_FILE_LOCATION'}
- {name: a token file with a secret, secret: sesame, script: 'od -An -c $HADOOP_TOKEN_FILE_LOCATION'}
- {name: a program that it writes can run, script: 'cp /bin/true mine; cp mine tmp/mine; can run ./mine; can run tmp/mine'}

- {name: an application's file, resources: [{file: plain.txt}], script: &file 'cat plain.txt; readlink plain.txt; stat -Lc %a plain.txt'}
- name: a private file
  resources: [{file: plain.txt, visibility: PRIVATE}]
  script: *file
  differs:
    PRIVATE resources: {log stdout: "plain\nNODE/local/nmCaches/alice/filecache/N/plain.txt\n500\n"}
- {name: a public file, resources: [{file: plain.txt, visibility: PUBLIC}], script: *file}
- {name: a file can be run, resources: [{file: tool}], script: ./tool}
- {name: a file cannot be written, resources: [{file: empty}], script: "can write sh -c ': >>empty'; wc -c <empty"}
- name: counters with a resource
  resources: [{file: _under}]
  script: 'echo ${LOCALIZATION_COUNTERS%,*}'
  differs:
    Checksum files: {log stdout: "7,0,1,0\n"}
- {name: a link of another name, resources: [{file: plain.txt, link: other}], script: cat other; basename $(readlink other)}
- {name: a link in a directory, resources: [{file: plain.txt, link: a/b/c}], script: cat a/b/c; stat -c %F a/b}
- name: two links to one file
  resources: [{file: plain.txt, link: one}, {file: plain.txt, link: two}]
  script: ls one two 2>/dev/null | wc -l
  differs:
    Two links to one resource: {log stdout: "2\n"}
- name: unusual names
  resources: [{file: two words}, {file: "a#b"}, {file: 100%}, {file: a+b}, {file: données}, {file: .hidden}]
  script: cat 'two words' 'a#b' 100% a+b données .hidden
- name: a link that leads outside
  resources: [{file: plain.txt, link: ../escaped}]
  script: cat ../escaped
  refused: A link that leads outside the working directory
- name: a directory
  resources: [{file: folder}]
  script: "find -L folder -printf '%p %m\n' | LC_ALL=C sort"
  differs:
    Checksum files: {log stdout: "folder 700\nfolder/inner 700\nfolder/inner/two 500\nfolder/one.jar 500\n"}
- {name: a wildcard, resources: [{file: folder, link: folder/*}], script: cat one.jar inner/two; can find test -e folder}
- {name: a missing file, resources: [{file: missing}], command: ["true"], says: [missing]}
- {name: a file that has changed, resources: [{file: plain.txt, stale: true}], command: ["true"], says: [plain.txt, changed on src filesystem]}
- {name: a public file that is not, resources: [{file: closed, visibility: PUBLIC}], command: ["true"], says: [closed]}

- {name: a tar.gz, resources: [{file: pack.tar.gz, link: pack, type: ARCHIVE}], script: &tree "find pack/ -printf '%p %y %m\n' | LC_ALL=C sort; pack/bin/run"}
- {name: a public tar.gz, resources: [{file: pack.tar.gz, link: pack, type: ARCHIVE, visibility: PUBLIC}], script: *tree}
- name: a private tar.gz can be changed
  resources: [{file: pack.tgz, link: pack, type: ARCHIVE, visibility: PRIVATE}]
  script: |
    find pack/ -user "$(id -u)" -printf '%p %y %m\n' | LC_ALL=C sort
    chmod u+w pack/bin/run; echo 'echo changed' >>pack/bin/run; mkdir pack/new; mv pack/bin pack/new; pack/new/bin/run
- {name: a tgz, resources: [{file: pack.tgz, link: pack, type: ARCHIVE}], script: *tree}
- {name: a tar, resources: [{file: pack.tar, link: pack, type: ARCHIVE}], script: *tree}
- {name: a name in capitals, resources: [{file: PACK.TAR.GZ, link: pack, type: ARCHIVE}], script: *tree}
- {name: a zip, resources: [{file: pack.zip, link: pack, type: ARCHIVE}], script: *tree}
- {name: a jar, resources: [{file: pack.jar, link: pack, type: ARCHIVE}], script: *tree}
- {name: a jar by a pattern, resources: [{file: pack.jar, link: pack, type: PATTERN, pattern: "(?:bin/|lib/).*"}], script: *tree}
- {name: a zip by a pattern, resources: [{file: pack.zip, link: pack, type: PATTERN, pattern: lib/.*}], script: *tree}
- {name: an archive of no known kind, resources: [{file: pack.unknown, link: pack, type: ARCHIVE}], script: stat -Lc %F pack}
- {name: an archive as a file, resources: [{file: pack.tgz}], script: stat -Lc %F pack.tgz}
- {name: links in a tar, resources: [{file: linked.tar.gz, link: pack, type: ARCHIVE}], script: &links "find pack/ -printf '%p %y %l\n' | LC_ALL=C sort"}
- name: links in a zip
  resources: [{file: linked.zip, link: pack, type: ARCHIVE}]
  script: *links
  differs:
    Archives: {log stdout: "pack/ d \npack/hollow d \npack/soft l target\npack/target f \n"}
- {name: a truncated archive, resources: [{file: cut.tar.gz, type: ARCHIVE}], command: ["true"]}
- {name: a zip that is none, resources: [{file: text.zip, link: pack, type: ARCHIVE}], script: ls -A pack/}
