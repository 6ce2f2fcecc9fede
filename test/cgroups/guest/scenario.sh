# Runs in the virtual machine, and prints one line for each step.
UNIT=/sys/fs/cgroup/system.slice/wheelhouse.service; READY=/var/lib/wheelhouse/ready
DROP_INS=/etc/systemd/system/wheelhouse.service.d
cp /opt/wheelhouse/deploy/wheelhouse.service /etc/systemd/system/; mkdir $DROP_INS /opt/test/sandbox

# A worker that only stays alive.
echo 'setInterval(() => {}, 1000);' >/opt/test/sandbox/worker.mjs
mount --bind /opt/test/sandbox /opt/wheelhouse/dist/sandbox

# DelegateSubgroup= as recent systemd does it: the process starts in the unit's own cgroup, and then moves.
cat >$DROP_INS/hub.conf <<UNIT
[Service]
DelegateSubgroup=
ExecStart=
ExecStart=/bin/sh -c 'mkdir -p $UNIT/hub; echo 0 >$UNIT/hub/cgroup.procs; exec node /opt/test/hub.mjs'
StandardOutput=append:/tmp/hub.log
UNIT
systemctl daemon-reload

step() { # name systemctl-arguments...
  name=$1; shift; rm -f $READY; systemctl "$@" wheelhouse
  until [ -e $READY ] || systemctl is-failed --quiet wheelhouse; do sleep 0.5; done
  cd $UNIT/wheelhouse-br_a
  echo "$name:" status=$(systemctl show --value -p ExecMainStatus wheelhouse) pid=$(sort -n cgroup.procs | head -1) \
    limits=$(cat memory.max memory.swap.max cpu.max cpu.weight)
  cat /tmp/hub.log
}
step start start
step restart restart
step crash kill --kill-who=main --signal=KILL

printf '[Service]\nExecStopPost=\nRestart=no\n' >$DROP_INS/without.conf
systemctl daemon-reload
step without-ExecStopPost restart
