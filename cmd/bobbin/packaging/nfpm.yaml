# The script "build" runs nfpm in a folder that has the tarball's tree, and this folder as "packaging".
name: bobbin
version: ${VERSION}
version_schema: none
arch: ${GOARCH}
section: admin
priority: optional
maintainer: Bobbin
description: |
  YARN NodeManager in one static binary
  It replaces Hadoop's on a worker, reads the same site files, and can run
  each submitter's containers under a uid from a pool.
depends: [bash, coreutils, util-linux]
umask: 0o022
rpm:
  buildhost: localhost

contents:
  - { src: bin/bobbin, dst: /usr/bin/bobbin }
  - { src: lib/systemd/system/*, dst: /usr/lib/systemd/system/ }
  - { src: share/man/man1/*, dst: /usr/share/man/man1/ }
  - { src: share/doc/bobbin, dst: /usr/share/doc/bobbin, type: tree }
  - { src: share/bash-completion/completions/bobbin, dst: /usr/share/bash-completion/completions/bobbin }
  - { src: share/fish/vendor_completions.d/bobbin.fish, dst: /usr/share/fish/vendor_completions.d/bobbin.fish }
  - { src: share/zsh/site-functions/_bobbin, dst: /usr/share/zsh/vendor-completions/_bobbin, packager: deb }
  - { src: share/zsh/site-functions/_bobbin, dst: /usr/share/zsh/site-functions/_bobbin, packager: rpm }
  - { src: share/bobbin/default, dst: /etc/default/bobbin, type: config|noreplace }
  - { src: share/bobbin/needrestart.conf, dst: /etc/needrestart/conf.d/bobbin.conf, type: config, packager: deb }

scripts:
  postinstall: packaging/postinstall
  preremove: packaging/preremove
  postremove: packaging/postremove
