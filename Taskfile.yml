# Run these with .ci/task, which needs only Go.
version: "3"

vars:
  # Each tool has its own module file, which keeps its dependencies out of Bobbin's.
  GOLANGCI_LINT: go tool -modfile=.ci/tools/golangci-lint/go.mod golangci-lint
  GOTESTSUM: go tool -modfile=.ci/tools/gotestsum/go.mod gotestsum
  LAB: go run ./scenarios/cmd/lab
  # For what containers must be able to read.
  LAB_CACHE: ${LAB_JARS:-/var/cache/hadoop-lab}
  STORE_TOOLS: "{{.LAB_CACHE}}/stores"
  # Those of adapters/linux that meet each stand-in for a newer system call.
  SEAM_TESTS: ContractsWithAPool|TheHostIsReadOnly|Neighbours|TemporaryPlaces|WhatTheHostMounts|NoTenantWrites|AContainerKeepsItsName|NoMountReaches|ADeadNodes|WhatIsPlanted|ATenantCannot[RT]|ASubmittersCache|AKeptDirectorysLinks

tasks:
  default:
    silent: true
    cmd: .ci/task --list

  build:
    desc: Build the static binary, bin/bobbin
    cmd: CGO_ENABLED=0 go build -o bin/bobbin ./cmd/bobbin

  packages:
    desc: Build a deb, an rpm and a tarball for amd64 and arm64, and an OCI image for this machine, in bin/packages
    cmds:
      - rm -rf bin/packages
      - cmd/bobbin/packaging/build bin/packages amd64 arm64
      - task: install
        vars: { PACKAGES: mmdebstrap, UNLESS: command -v mmdebstrap }
      - cmd/bobbin/packaging/image bin/packages/bobbin-*-linux-"$(dpkg --print-architecture)".tar.gz
      - cd bin/packages && sha256sum bobbin-*.oci.tar >>SHA256SUMS

  pod:
    desc: Check the Kubernetes manifest's schema, and run MapReduce in the image under runc with its privileges (as root)
    vars: { VALIDATOR: 1.33.1 }
    cmds:
      - task: setup
      - task: pypi
        vars: { PACKAGE: kubernetes-validate, VERSION: "{{.VALIDATOR}}" }
      - '"{{.LAB_CACHE}}/kubernetes-validate-{{.VALIDATOR}}/bin/kubernetes-validate" --strict docs/kubernetes.yaml'
      - task: install
        vars: { PACKAGES: runc umoci, UNLESS: command -v runc && command -v umoci }
      - task: packages
      - BOBBIN_IMAGE=$(echo "$PWD"/bin/packages/*.oci.tar) go test -tags pod -count=1 -timeout 30m -v ./scenarios/host/pod

  packages-test:
    desc: Install from each package under systemd in qemu, and run MapReduce from the deb and from a clone (as root)
    cmds:
      - task: setup
      - task: install
        vars:
          PACKAGES: qemu-system-x86 qemu-user busybox-static mmdebstrap e2fsprogs git
          UNLESS: export PATH="$PATH:/usr/sbin:/sbin"; for tool in qemu-system-x86_64 qemu-aarch64 busybox mmdebstrap mke2fs git; do command -v $tool || exit 1; done
      - go test -tags guest -count=1 -timeout 2h -v ./scenarios/host/install {{.CLI_ARGS}}

  test:
    desc: Install what is missing, then lint, build and run every test
    cmds:
      - task: setup
      - task: lint
      - task: build
      - task: go-test
      - task: on-old-kernel
        vars: { ARGS: "-race -run '^Test({{.SEAM_TESTS}})' ./adapters/linux" }

  long:
    desc: Run the long forms of the tests on real Hadoop and the real kernel (as root)
    deps: [setup]
    cmd: BOBBIN_LONG=1 go test -count=1 -timeout 1h ./scenarios/hadoop/cluster ./scenarios/hadoop/kerberos ./scenarios/hadoop/doctor ./scenarios/hadoop/siteconf ./adapters/linux/...

  upgrade:
    desc: Have the last release start containers, and this binary see them to their ends (as root)
    vars: { RELEASE: 5ae118d }
    cmds:
      - task: setup
      - mkdir -p bin/release && git archive {{.RELEASE}} | tar -x -C bin/release
      - cd bin/release && CGO_ENABLED=0 go build -buildvcs=false -o "{{.LAB_CACHE}}/bobbin-{{.RELEASE}}" ./cmd/bobbin
      - rm -r bin/release
      - BOBBIN_RELEASE="{{.LAB_CACHE}}/bobbin-{{.RELEASE}}" go test -count=1 -timeout 30m -v -run 'TestCluster/a_release' ./scenarios/hadoop/cluster

  manual:
    desc: Follow the start pages and the guides on the lab, with the deb under systemd (as root)
    cmds:
      - task: setup
      - task: install
        vars: { PACKAGES: systemd, UNLESS: test -x /lib/systemd/systemd }
      - for: ["1.0.0", "1.0.1"] # one to install, and one to upgrade to
        cmd: VERSION={{.ITEM}} cmd/bobbin/packaging/build bin/manual/{{.ITEM}} amd64
      - go test -tags manual -exec 'unshare --net' -count=1 -timeout 1h -v ./scenarios/hadoop/manual {{.CLI_ARGS}}

  guest:
    desc: Run the tests of tags, loopback, limits, GPUs and a power cut on a pure cgroup v2 kernel, under qemu
    cmds:
      - task: setup
      - task: qemu
      - scenarios/host/guest/run ./scenarios/host/limits ./scenarios/host/network ./scenarios/host/gpus
      - GUEST_FLAGS=-test.run=Loopback scenarios/host/guest/run ./adapters/linux
      - GUEST_V1=memory scenarios/host/guest/run ./scenarios/host/limits
      - scenarios/host/guest/run ./scenarios/host/reboot
      - GUEST_FLAGS=-test.run=TestGPUsInTheGuest scenarios/host/guest/run ./scenarios/hadoop/cluster

  old-kernel:
    desc: Run the tests of isolation, recovery, limits and tags without the calls that are newer than Linux 4.18 (as root)
    cmds:
      - task: setup
      - task: on-old-kernel
        vars: # of the two tests left out, one keeps itself from the host by such a call, and one needs images, which are refused
          ARGS: -skip 'TestNoRequestLeavesTheGrant|TestAContainerInAnImageHas' ./adapters/linux ./adapters/linux/internal/sandbox ./scenarios/host/limits ./scenarios/host/network
      - task: on-old-kernel
        vars: { ARGS: ./scenarios/hadoop/duties }

  old-guest:
    desc: Run such tests on Linux 5.10 with only cgroup v1, under qemu
    env: { GUEST_SUITE: bullseye, GUEST_V1: all }
    cmds:
      - task: setup
      - task: qemu
      - >-
        GUEST_FLAGS='-test.run=^Test({{.SEAM_TESTS}}|AContainerThat[AF]|SharedMemory|AStrictCap|WhatAJobBinds|AnAccountThatShares|OnlyItsOwnAccount)'
        scenarios/host/guest/run ./adapters/linux ./scenarios/host/limits ./scenarios/host/network
      # A boot of its own, since on this kernel the first class id hides every socket's v2 cgroup.
      - GUEST_FLAGS='-test.run=^Test(RulesTell|ADownloadCarries|AReloadChanges|AContainerCannotLeave)' scenarios/host/guest/run ./scenarios/host/network

  lint:
    desc: Check formatting, go.mod, go vet and golangci-lint
    cmds:
      - silent: true
        cmd: |
          unformatted=$(gofmt -l .)
          if [ -n "$unformatted" ]; then
            printf 'gofmt would change:\n%s\n' "$unformatted" >&2
            exit 1
          fi
      - go mod tidy -diff
      - go vet ./...
      - "{{.GOLANGCI_LINT}} run ./..."

  generate:
    desc: Regenerate the protobuf code and the jar of the Java services' host, which are committed
    cmds:
      - task: setup
      - adapters/services/java/build "$({{.LAB}} jars)"
      - task: install
        vars: { PACKAGES: protobuf-compiler, UNLESS: command -v protoc }
      - go build -o bin/tools/ google.golang.org/protobuf/cmd/protoc-gen-go
      - PATH="$PWD/bin/tools:$PATH" go generate ./...

  lab:
    desc: Run HDFS, a ResourceManager and Bobbin on loopback until Ctrl-C
    deps: [setup]
    cmds: # not "go run", which fails after Ctrl-C however the program ends
      - go build -o bin/lab ./scenarios/cmd/lab
      - bin/lab up {{.CLI_ARGS}}

  bench:
    desc: Measure the start, launches and memory of Hadoop's NodeManager and of Bobbin (as root)
    deps: [setup]
    cmd: "{{.LAB}} bench {{.CLI_ARGS}}"

  bench-scale:
    desc: Run 1,000 containers at once and 100,000 in a row, and see what Bobbin holds afterwards (as root)
    deps: [setup]
    cmd: "{{.LAB}} bench-scale {{.CLI_ARGS}}"

  bench-fetch:
    desc: Time launches that fetch files and archives, on Hadoop's NodeManager and on Bobbin (as root)
    deps: [setup]
    cmd: "{{.LAB}} bench-fetch {{.CLI_ARGS}}"

  bench-shuffle:
    desc: Measure the shuffle's throughput, on Hadoop's NodeManager and on Bobbin (as root)
    deps: [setup]
    cmd: "{{.LAB}} bench-shuffle {{.CLI_ARGS}}"

  bench-spark:
    desc: Measure Spark's shuffle, on Spark's own server and on Bobbin (as root)
    deps: [setup]
    cmd: "{{.LAB}} bench-spark {{.CLI_ARGS}}"

  bench-jobs:
    desc: Time MapReduce jobs, on Hadoop's NodeManager and on Bobbin (as root)
    deps: [setup]
    cmd: "{{.LAB}} bench-jobs {{.CLI_ARGS}}"

  bench-pyspark:
    desc: Time a PySpark job with a packed environment, run twice, on Hadoop's NodeManager and on Bobbin (as root)
    deps: [setup]
    cmd: "{{.LAB}} bench-pyspark {{.CLI_ARGS}}"

  bench-recovery:
    desc: Time a restart under 200 containers, and weigh Bobbin's memory (as root)
    deps: [setup]
    cmd: "{{.LAB}} bench-recovery {{.CLI_ARGS}}"

  bench-images:
    desc: Time launches from a cached image, beside plain ones and crun or runc on the same root (as root)
    cmds:
      - task: setup
      - task: unpack
        vars: { NAME: runtimes, PACKAGES: crun runc }
      - go test ./scenarios/cmd/lab -run '^$' -bench Images -benchtime 1x -v

  bench-loopback:
    desc: Time launches with loopback shared, and with it private (as root)
    cmd: go test -tags bench -count=1 -v -run TestWhatAPrivateLoopbackCosts ./adapters/linux

  bench-registry:
    desc: Time a purge of 10,000 records, and count its calls to the ResourceManager
    deps: [setup]
    cmd: go test ./scenarios/hadoop/registry -run '^$' -bench . -benchtime 3x

  jobs:
    desc: Run the long forms of the job and Kerberos tests, on Hadoop 3.5.0 and 3.4.2 (as root)
    deps: [setup]
    cmds:
      - for: ["3.5.0", "3.4.2"]
        cmd: HADOOP_VERSION={{.ITEM}} BOBBIN_LONG=1 go test -count=1 -timeout 1h ./scenarios/hadoop/jobs ./scenarios/hadoop/kerberos

  frameworks:
    desc: Run a job of MapReduce, Streaming, DistCp, Spark, Tez and Flink, and a YARN Service (as root)
    vars: { TEZ: 0.10.5, FLINK: 1.20.5 }
    cmds:
      - task: setup
      - task: pypi
        vars: { PACKAGE: apache-flink-libraries, VERSION: "{{.FLINK}}" }
      - task: tez
        vars: { VERSION: "{{.TEZ}}" }
      - >-
        LAB_TEZ="{{.LAB_CACHE}}/tez-{{.TEZ}}" LAB_FLINK="{{.LAB_CACHE}}/apache-flink-libraries-{{.FLINK}}"
        go test -tags frameworks -count=1 -timeout 1h -v -run TestFrameworks ./scenarios/hadoop/jobs {{.CLI_ARGS}}

  images:
    desc: Run PySpark with a Python that is only in an image, from a registry and from runC's store, under Kerberos (as root)
    vars: { ROOT: "{{.LAB_CACHE}}/python-root.tar.gz" }
    cmds:
      - task: setup
      - task: install
        vars: { PACKAGES: mmdebstrap, UNLESS: command -v mmdebstrap }
      - >-
        test -s "{{.ROOT}}" || { unshare --mount --propagation private mmdebstrap --quiet --mode=root --variant=extract --skip=output/dev
        --include=bash,coreutils,python3,default-jre-headless "$(. /etc/os-release && echo "$VERSION_CODENAME")" "{{.ROOT}}.part.tar.gz"
        && mv "{{.ROOT}}.part.tar.gz" "{{.ROOT}}"; }
      - LAB_PYTHON_ROOT="{{.ROOT}}" go test -tags frameworks -count=1 -timeout 1h -v -run TestPySparkInImages ./scenarios/hadoop/jobs {{.CLI_ARGS}}

  indexed-logs:
    desc: Read one application's indexed logs from a node of Hadoop's and one of Bobbin's, with "yarn logs" (as root)
    deps: [setup]
    cmd: go test -tags frameworks -count=1 -timeout 1h -v -run TestIndexedLogs ./scenarios/hadoop/jobs {{.CLI_ARGS}}

  zones:
    desc: Run a job whose staging directory and logs lie in an encryption zone, with Hadoop's KMS under Kerberos (as root)
    vars: { KMS: 3.4.2 }
    cmds:
      - task: setup
      - >-
        mvn --batch-mode --quiet --file scenarios/hadoop/jobs/testdata/kms/pom.xml -Dkms.version={{.KMS}}
        dependency:copy-dependencies -DincludeScope=runtime -DoutputDirectory="{{.LAB_CACHE}}/kms-{{.KMS}}"
      - LAB_KMS="{{.LAB_CACHE}}/kms-{{.KMS}}" go test -tags frameworks -count=1 -timeout 1h -v -run TestEncryptionZones ./scenarios/hadoop/jobs {{.CLI_ARGS}}

  object-stores:
    desc: Upload to and download from S3, Google's and Azure's test servers, and read the logs with Hadoop's connectors (as root)
    deps: [store-tools]
    cmd: >-
      LAB_STORES="{{.STORE_TOOLS}}" go test -tags stores -count=1 -timeout 1h -v -run 'TestS3|Storage$|TestObjectStores'
      ./scenarios/hadoop/sources ./scenarios/hadoop/jobs {{.CLI_ARGS}}

  sites:
    desc: Run a job under the settings of each distribution in scenarios/hadoop/jobs/testdata/sites (as root)
    deps: [store-tools]
    cmd: LAB_STORES="{{.STORE_TOOLS}}" go test -tags stores -count=1 -timeout 1h -v -run TestSites ./scenarios/hadoop/jobs {{.CLI_ARGS}}

  bench-stores:
    desc: Upload a log of 5 GiB to each kind of object store, and weigh the memory that takes (as root)
    deps: [store-tools]
    cmd: LAB_STORES="{{.STORE_TOOLS}}" go test -tags stores -count=1 -timeout 1h -v -run TestAHugeLog ./scenarios/hadoop/sources {{.CLI_ARGS}}

  timeline:
    desc: Run a MapReduce job under Timeline Service v2 and read its entities, on Hadoop 3.5.0, and on 3.3.6 with Java 8 (as root)
    vars: { WRITER: "{{.LAB_CACHE}}/timeline-writer-3.5.0" }
    cmds:
      - task: setup
      - >- # Hadoop 3.5 has its writer of files only there
        mvn --batch-mode --quiet dependency:copy -DoutputDirectory="{{.WRITER}}"
        -Dartifact=org.apache.hadoop:hadoop-yarn-server-timelineservice:3.5.0:jar:tests
      - LAB_TIMELINE_WRITER="{{.WRITER}}" go test -tags frameworks -count=1 -timeout 1h -v -run TestTimelineService ./scenarios/hadoop/jobs {{.CLI_ARGS}}
      - task: jdk8
      - |
        export HADOOP_VERSION=3.3.6
        {{.LAB}} jars # before Maven would get the old Java too
        JAVA_HOME="{{.LAB_CACHE}}/jdk8" go test -tags frameworks -count=1 -timeout 1h -v -run TestTimelineService ./scenarios/hadoop/jobs {{.CLI_ARGS}}

  spark:
    desc: Test Spark's shuffle with the clients of Spark 3.3, 3.5 and 4, and with jobs of the last two (as root)
    deps: [setup]
    cmds:
      - for: ["3.3.4", "3.5.7", "4.3.0"]
        cmd: SPARK_VERSION={{.ITEM}} go test -count=1 -timeout 30m ./scenarios/hadoop/spark
      - for: ["3.5.7", "4.3.0"]
        cmd: SPARK_VERSION={{.ITEM}} go test -tags frameworks -count=1 -timeout 1h -v -run TestSparksShuffle ./scenarios/hadoop/jobs {{.CLI_ARGS}}

  older-hadoop:
    desc: Run the job tests, with MapReduce and "yarn logs", on Hadoop 3.3.6 and 3.1.4 (as root)
    cmds:
      - task: setup
      - task: jdk8
      - for: ["3.3.6", "3.1.4"]
        cmd: |
          export HADOOP_VERSION={{.ITEM}}
          {{.LAB}} jars # before Maven would get the old Java too
          JAVA_HOME="{{.LAB_CACHE}}/jdk8" go test -count=1 -timeout 1h -v -run TestJobs ./scenarios/hadoop/jobs {{.CLI_ARGS}}

  twin:
    desc: Record the answers of Hadoop's NodeManager for the twin suite again (as root)
    deps: [setup]
    cmd: go test -count=1 -timeout 30m ./scenarios/hadoop/twin -record

  stress:
    desc: Run a job on 50 nodes, and then 30 minutes of jobs under faults (as root)
    deps: [setup]
    cmd: go test -tags stress -count=1 -timeout 2h -v -run 'Fifty|Soak' ./scenarios/hadoop/jobs {{.CLI_ARGS}}

  duties:
    desc: Check resizing, queueing, health, labels and leaving, on Bobbin and on Hadoop's NodeManager (as root)
    deps: [setup]
    cmd: BOBBIN_LONG=1 go test -count=1 -timeout 1h -v ./scenarios/hadoop/duties

  monitoring:
    desc: Compare the status routes with a live Hadoop NodeManager's, and open the pages with 1,000 containers (as root)
    deps: [setup]
    cmd: BOBBIN_LONG=1 go test -count=1 -timeout 1h -v ./scenarios/hadoop/cluster -run 'TestCluster/(the_status_routes|the_pages_show)' {{.CLI_ARGS}}

  traces:
    desc: Write the scenarios' traces, the docs' diagrams and the tables of keys, commands and metrics again, for review
    cmds:
      - go run ./cmd/bobbin sim run --update $(ls scenarios/sim/*/*.scenario | grep -v /sizing/)
      - go test ./scenarios/repo/architecture -run Diagrams -update
      - go test ./adapters/settings/keys ./adapters/web ./cmd/bobbin -run Manual -update

  sweep:
    desc: Run 100,000 seeds in the simulator
    cmd: go run ./cmd/bobbin sim sweep --seeds 100000 --out bin {{.CLI_ARGS}}

  properties:
    desc: Run the simulator's property tests at length, with new seeds
    cmd: RAPID_SEED=0 go test ./sim/internal/world -run 'Lives|Exhaustion|Races|Counts|Localization' -count=1 -timeout 2h -rapid.checks=3000 -rapid.steps=80

  fuzz:
    desc: Fuzz each parser for five minutes, or for $FUZZTIME
    cmd: |
      failed=
      for file in $(grep -rl --include='*_test.go' '^func Fuzz' .); do
        for target in $(sed -n 's/^func \(Fuzz[A-Za-z]*\).*/\1/p' "$file"); do
          echo "$file: $target"
          go test "$(dirname "$file")" -run '^$' -fuzz "^$target\$" -fuzztime "${FUZZTIME:-5m}" -fuzzminimizetime 5s {{.CLI_ARGS}} || failed="$failed $file"
        done
      done
      if [ -n "$failed" ]; then echo "FAIL:$failed" >&2; exit 1; fi

  bugs:
    desc: Plant bugs in the core, one at a time, and require a sweep to find each
    cmd: go run ./scenarios/cmd/plant {{.CLI_ARGS}}

  deletions:
    desc: Delete 100 statements from the core at random, one at a time, and count how many the simulator notices
    cmd: go run ./scenarios/cmd/prune {{.CLI_ARGS}}

  bench-sim:
    desc: Measure the simulator's events a second on one core
    cmd: go test ./sim -pgo cmd/bobbin/default.pgo -run '^$' -bench . -benchtime 5s -count 5

  profile:
    desc: Renew the profile by which the compiler optimizes the binary
    dir: bin
    cmds: # relative names keep this machine's paths out of it
      - go test -trimpath -c -o sim.test ../sim
      - ./sim.test -test.run '^$' -test.bench Sweep -test.benchtime 4000x -test.cpuprofile sim.prof
      - go tool pprof -proto -symbolize none -output ../cmd/bobbin/default.pgo ./sim.test sim.prof

  sizing:
    desc: Simulate a day on 1,000 nodes, for several sizes of the pool
    deps: [build]
    cmds:
      - for: ["12", "16"]
        cmd: sed 's/pool=16/pool={{.ITEM}}/' scenarios/sim/sizing/fleet.scenario > bin/pool-{{.ITEM}}.scenario && bin/bobbin sim run bin/pool-{{.ITEM}}.scenario

  setup:
    desc: Install the Debian packages, S3 server, Hadoop's jars and Spark, which tests and the lab need
    cmds:
      - task: install
        vars:
          PACKAGES: default-jdk-headless
          UNLESS: javac --release 17 --version
      - task: install
        vars: { PACKAGES: maven, UNLESS: command -v mvn }
      - task: install # for the race detector and libhadoop.so
        vars:
          PACKAGES: gcc libc6-dev
          UNLESS: printf '#include <stdio.h>\n' | gcc -fsyntax-only -x c -
      - task: install # Hadoop's NodeManager signals containers with kill(1)
        vars: { PACKAGES: procps, UNLESS: command -v ps }
      - task: install # for the traces' HTML page
        vars: { PACKAGES: chromium, UNLESS: command -v chromium }
      - task: install
        vars:
          PACKAGES: slapd
          UNLESS: test -x /usr/sbin/slapd
          ANSWERS: slapd slapd/no_configuration boolean true # so no service starts
      - task: install # for the network tests, which make rules only in namespaces of their own
        vars:
          PACKAGES: nftables iptables iproute2
          UNLESS: export PATH="$PATH:/usr/sbin:/sbin"; command -v nft && command -v iptables-restore && command -v tc
      - task: install # for the tests of archives
        vars:
          PACKAGES: zip bzip2 xz-utils zstd ncompress jlha-utils libarchive-tools pax cpio p7zip-full busybox-static git python3-venv
          UNLESS: for tool in zip bzip2 xz zstd compress jlha bsdtar pax cpio 7z busybox git; do command -v $tool || exit 1; done; /usr/bin/python3 -c 'import ensurepip'
      - task: install # without a realm in /etc, the packages' KDC cannot start
        vars:
          PACKAGES: krb5-kdc krb5-admin-server krb5-user curl
          UNLESS: test -x /usr/sbin/krb5kdc && test -x /usr/sbin/kadmin.local && command -v kinit && command -v curl
      - task: install
        vars: { PACKAGES: openssl, UNLESS: command -v openssl }
      - task: install # for the test of FUSE
        vars: { PACKAGES: bindfs, UNLESS: command -v bindfs }
      - task: install # for the test of a cleaner of /tmp
        vars: { PACKAGES: systemd-standalone-tmpfiles, UNLESS: command -v systemd-tmpfiles }
      - task: seaweedfs
      - task: sssd
      - task: install # for the manual page
        vars: { PACKAGES: groff-base, UNLESS: command -v groff }
      - task: unpack # for promtool; installing it would start a server
        vars: { NAME: prometheus, PACKAGES: prometheus }
      - task: unpack # for the tests of images; installing the first would start a server
        vars: { NAME: images, PACKAGES: docker-registry bash-static squashfs-tools skopeo }
      - task: unpack # for the completions
        vars: { NAME: shells, PACKAGES: bash-completion zsh zsh-common fish fish-common }
      - "{{.LAB}} jars"

  seaweedfs: # the S3 server of the tests, which Debian lacks
    internal: true
    vars:
      PREFIX: ${XDG_CACHE_HOME:-$HOME/.cache}/hadoop-lab/seaweedfs
    status:
      - test -x "{{.PREFIX}}/bin/weed" || command -v weed
    cmd: .ci/conda-install "{{.PREFIX}}" seaweedfs=4.18

  sssd: # only unpacked, since installing it would change the host's name service and PAM
    internal: true
    vars:
      PREFIX: ${XDG_CACHE_HOME:-$HOME/.cache}/hadoop-lab/sssd
    status:
      - test -x "{{.PREFIX}}/usr/sbin/sssd"
    cmds:
      - task: apt-update
      - .ci/deb-unpack "{{.PREFIX}}" sssd-common sssd-ldap libnss-sss

  unpack:
    internal: true
    vars:
      PREFIX: ${XDG_CACHE_HOME:-$HOME/.cache}/hadoop-lab/{{.NAME}}
    status:
      - test -d "{{.PREFIX}}/usr"
    cmds:
      - task: apt-update
      - .ci/deb-unpack "{{.PREFIX}}" {{.PACKAGES}}

  pypi:
    internal: true
    vars:
      VENV: "{{.LAB_CACHE}}/{{.PACKAGE}}-{{.VERSION}}"
    status:
      - test -e "{{.VENV}}/.complete"
    cmds:
      - /usr/bin/python3 -m venv "{{.VENV}}"
      - '"{{.VENV}}/bin/pip" install --quiet {{.PACKAGE}}=={{.VERSION}}'
      - touch "{{.VENV}}/.complete"

  tez:
    internal: true
    vars:
      DIR: "{{.LAB_CACHE}}/tez-{{.VERSION}}"
    status:
      - test -e "{{.DIR}}/.complete"
    cmds:
      - >-
        mvn --batch-mode --quiet --file scenarios/hadoop/jobs/testdata/tez/pom.xml -Dtez.version={{.VERSION}}
        dependency:copy-dependencies -DincludeScope=runtime -DoverWriteReleases=true -DoutputDirectory="{{.DIR}}"
      - touch "{{.DIR}}/.complete"

  store-tools:
    internal: true
    status:
      - test -e "{{.STORE_TOOLS}}/.complete"
    cmds:
      - task: setup
      - go build -modfile=.ci/tools/fake-gcs-server/go.mod -o "{{.STORE_TOOLS}}/" github.com/fsouza/fake-gcs-server
      - .ci/conda-install "{{.STORE_TOOLS}}/node" nodejs=22
      - PATH="{{.STORE_TOOLS}}/node/bin:$PATH" npm install --prefix "{{.STORE_TOOLS}}" --no-audit --no-fund --ignore-scripts azurite@3.35.0
      - >-
        mvn --batch-mode --quiet --file scenarios/hadoop/jobs/testdata/connectors/pom.xml
        dependency:copy-dependencies -DincludeScope=runtime -DoutputDirectory="{{.STORE_TOOLS}}/connectors"
      - touch "{{.STORE_TOOLS}}/.complete"

  qemu:
    internal: true
    cmds:
      - task: install
        vars:
          PACKAGES: qemu-system-x86 busybox-static kmod netbase e2fsprogs
          UNLESS: dpkg-query -W -f '${Status}\n' qemu-system-x86 busybox-static kmod netbase e2fsprogs | grep -c ' installed$' | grep -qx 5

  on-old-kernel:
    internal: true
    cmds:
      - go build -o bin/oldkernel ./scenarios/cmd/oldkernel
      - go test -exec "$PWD/bin/oldkernel" -count=1 -timeout 30m {{.ARGS}}

  jdk8: # which Debian lacks
    internal: true
    status:
      - test -x "{{.LAB_CACHE}}/jdk8/bin/java"
    cmd: .ci/conda-install "{{.LAB_CACHE}}/jdk8" openjdk=8.0.472

  go-test:
    internal: true
    vars:
      EVENTS: bin/test-events.json
    cmds:
      - >-
        CGO_ENABLED=1 RAPID_SEED=1 {{.GOTESTSUM}} --format standard-quiet --jsonfile {{.EVENTS}}
        -- -race -count=1 -timeout 30m ./...
      # A package without tests also reports a skip, but names no test.
      - silent: true
        cmd: |
          if [ "${CI:-}" = true ] && grep -q '"Action":"skip".*"Test":' {{.EVENTS}}; then
            echo 'FAIL: with CI=true no test may be skipped; the reasons are above' >&2
            exit 1
          fi

  install:
    internal: true
    silent: true
    status:
      - "{{.UNLESS}}"
    cmds:
      - task: apt-update
      - echo '{{.ANSWERS}}' | $([ "$(id -u)" = 0 ] || echo sudo) debconf-set-selections
      - task: apt-get
        vars: { ARGS: "install --yes --no-install-recommends {{.PACKAGES}}" }

  apt-update:
    internal: true
    run: once
    cmds:
      - task: apt-get
        vars: { ARGS: update }

  apt-get:
    internal: true
    vars:
      SUDO:
        sh: '[ "$(id -u)" = 0 ] || echo sudo'
    preconditions:
      - sh: command -v apt-get
        msg: A tool is missing, and only apt-get is supported for installing it. The setup task in Taskfile.yml lists them.
    cmd: "{{.SUDO}} env DEBIAN_FRONTEND=noninteractive apt-get -qq {{.ARGS}}"
