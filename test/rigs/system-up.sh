#!/bin/bash
# systemd as pid 1, with a system bus and a journal. Its root is an unused uid of this machine, in namespaces of its
# own, and it boots no units but those written here. Needs: systemd dbus bubblewrap.
# /etc and /opt are $RIG_DIR/system/{etc,opt}; this checkout, once built, is at /opt/wheelhouse.
# Use: ./system-run.sh systemctl status
set -euo pipefail; . "$(dirname "$0")/lib.sh"
D=$BASE/system U=1900544 CG=$(findmnt -n -t cgroup2 -o TARGET | head -1)/$RIG-system
UNITS=$D/etc/systemd/system CHECKOUT=$RIGS/../..
mkdir -p "$UNITS" "$D"/opt/{node,wheelhouse/node_modules} "$D/etc/wheelhouse" "$CG"
cp -r "$CHECKOUT"/{bin,dist,deploy,package.json} "$D/opt/wheelhouse"; touch "$D/opt/node/node"
printf '%s::/:/bin/false\n' root:x:0:0 messagebus:x:100:100 wheelhouse:x:200:200 www-data:x:33:33 >"$D/etc/passwd"
printf '%s\n' root:x:0: messagebus:x:100: wheelhouse:x:200: www-data:x:33: systemd-journal:x:101:wheelhouse >"$D/etc/group"
tr -d - </proc/sys/kernel/random/uuid >"$D/etc/machine-id"; cp /etc/os-release "$D/etc"
printf '[Manager]\nDefaultEnvironment=PATH=/opt/node:/usr/bin:/bin\n' >"$D/etc/systemd/system.conf"
printf '[Journal]\nStorage=volatile\nReadKMsg=no\nAudit=\nRuntimeMaxUse=16M\n' >"$D/etc/systemd/journald.conf"
cp /lib/systemd/system/{dbus.s*,systemd-journald.socket} "$UNITS"
printf '[Unit]\nDefaultDependencies=no\nRequires=systemd-journald.socket\n[Service]\nType=notify\nExecStartPre=/usr/bin/install -d -m 2755 -g systemd-journal /run/log/journal /run/log/journal/%%m\nExecStart=/lib/systemd/systemd-journald\nStandardOutput=null\n' >"$UNITS/systemd-journald.service"
for target in sysinit basic multi-user; do echo '[Unit]' >"$UNITS/$target.target"; done
printf '[Unit]\nWants=systemd-journald.service dbus.service multi-user.target\n' >"$UNITS/default.target"
chown -R $U:$U "$D" "$CG"
cat >"$D/stage.sh" <<STAGE
mount --bind -o ro "$CHECKOUT/node_modules/" "$D/opt/wheelhouse/node_modules"
mount --bind -o ro "$(command -v node)" "$D/opt/node/node"
exec setpriv --reuid=$U --regid=$U --clear-groups unshare --user \\
  sh -c 'until grep -q . /proc/self/uid_map; do sleep 0.05; done; exec "\$@"' - \\
  bwrap --unshare-pid --as-pid-1 --unshare-net --unshare-ipc --unshare-uts --unshare-cgroup --cap-add ALL \\
  --ro-bind /usr /usr --symlink usr/bin /bin --symlink usr/lib /lib --symlink usr/lib64 /lib64 --proc /proc --dev /dev \\
  --tmpfs /run --perms 1777 --tmpfs /tmp --tmpfs /var --perms 1777 --dir /var/tmp --tmpfs /sys --bind "$CG" /sys/fs/cgroup \\
  --bind "$D/etc" /etc --ro-bind "$D/opt" /opt --clearenv --setenv container rig \\
  --setenv SYSTEMD_UNIT_PATH /etc/systemd/system --setenv SYSTEMD_GENERATOR_PATH /nonexistent /lib/systemd/systemd
STAGE
( echo "$BASHPID" >"$CG/cgroup.procs"; cd /; exec setsid unshare --mount sh -e "$D/stage.sh" ) </dev/null >"$BASE/system.log" 2>&1 &
outer=$!
fail() { cat "$BASE/system.log" >&2; exit 1; }
wait_for 20 test ! "/proc/$outer/ns/user" -ef /proc/self/ns/user || fail
for map in gid_map uid_map; do echo "0 $U 65536" >"/proc/$outer/$map"; done
wait_for 20 pgrep -x -P "$outer" systemd || fail
pid_save "$(pgrep -x -P "$outer" systemd)" "$D/init.pid"
wait_for 30 timeout 2 "$RIGS/system-run.sh" systemctl is-active dbus.service || fail
