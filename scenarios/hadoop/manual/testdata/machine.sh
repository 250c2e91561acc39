#!/bin/sh
# Becomes the systemd of a machine whose root is an overlay of the host's, so nothing that it changes reaches the host.
# It must be started in a mount namespace of its own.
# usage: machine.sh DIR CGROUP SHARED_PATH...
set -eu
dir=$1 cgroup=$2
shift 2
mkdir "$dir/layers" "$cgroup/machine"
echo 0 >"$cgroup/machine/cgroup.procs"
mount -t tmpfs -o mode=755 none "$dir/layers"
cd "$dir/layers"
mkdir upper work root
mount -t overlay -o lowerdir=/,upperdir=upper,workdir=work none root
mount --rbind /dev root/dev
mount -t proc none root/proc
mount -t sysfs none root/sys
mount -t tmpfs -o mode=1777 none root/tmp
# This systemd knows no unit but those that are installed from here on.
for empty in run usr/lib/systemd/system; do mount -t tmpfs -o mode=755 none root/$empty; done
for shared; do
	mkdir -p "root$shared"
	mount --bind "$shared" "root$shared"
done
cd root
pivot_root . mnt
umount --lazy /mnt

units=/usr/lib/systemd/system
mkdir -p /home/of-the-manual /run/systemd/system $units/service.d /var/log/units
rm -f /usr/sbin/policy-rc.d
echo '[Unit]' >$units/basic.target
printf '[Service]\nStandardOutput=append:/var/log/units/%%N\n' >$units/service.d/output.conf
# The manager is of the kind that serves one user, since that sets nothing in the kernel, but it listens where the system's does.
exec unshare --cgroup sh -ec "mount -t cgroup2 none /sys/fs/cgroup
exec env -i HOME=/run/home XDG_RUNTIME_DIR=/run SYSTEMD_UNIT_PATH=$units /lib/systemd/systemd --user --unit=basic.target --log-target=console"
