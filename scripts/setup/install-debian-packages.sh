#!/bin/sh
# Installs the named packages as root. No service that comes with them starts, now or at the next boot.
set -eu
export DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 PATH="$PATH:/usr/sbin:/sbin"
root=${SETUP_ROOT:-}   # a stand-in root folder, in tests

# Debian's packages ask this program before they start a service, and 101 means no.
policy=$root/usr/sbin/policy-rc.d
kept=$policy.before-wheelhouse
mark='# Left by an interrupted Wheelhouse set-up? Remove this file.'
restore_policy() {
  if grep -qsF "$mark" $policy; then rm $policy; fi
  if [ -e $kept ] || [ -L $kept ]; then mv $kept $policy; fi
}
restore_policy
trap restore_policy EXIT
trap 'exit 1' HUP INT TERM
if [ -e $policy ] || [ -L $policy ]; then mv $policy $kept; fi
printf '#!/bin/sh\n%s\nexit 101\n' "$mark" >$policy
chmod 755 $policy

at_boot() {
  ls -d $root/etc/init.d/* 2>/dev/null || true
  if [ -d $root/run/systemd/system ]; then
    ls -d $root/etc/systemd/system/*.target.wants/* 2>/dev/null || true
  fi
}

before=$(at_boot)
# One unreachable source need not stop packages that come from another.
apt-get update -qq || true
apt-get install -y -qq --no-install-recommends --no-remove -o DPkg::Lock::Timeout=120 -o Dpkg::Use-Pty=0 "$@" >/dev/null
for path in $(at_boot); do
  if echo "$before" | grep -qxF "$path"; then continue; fi
  case $path in
    */init.d/*) update-rc.d "${path##*/}" disable ;;
    *) systemctl disable "${path##*/}" ;;
  esac >/dev/null 2>&1 || echo "${path##*/} may start at the next boot." >&2
done
