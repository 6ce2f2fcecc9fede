#!/bin/sh
# For Ubuntu 24.04 and later, where AppArmor lets only programs with a profile use user namespaces. Run it as root.
#
# The profile goes on a copy of bubblewrap. Newer releases have their own profile on /usr/bin/bwrap, which other
# programs rely on, and under which Chromium cannot make its sandbox inside ours.
set -eu
PATH="$PATH:/usr/sbin:/sbin"
root=${SETUP_ROOT:-}   # a stand-in root folder, in tests
copy=/usr/local/lib/wheelhouse/bwrap
profile=$root/etc/apparmor.d/wheelhouse-bwrap

install -D -m 755 "$root/usr/bin/bwrap" "$root$copy"
cat >"$profile" <<PROFILE
# Lets Wheelhouse's sandboxes, and Chromium inside them, make user namespaces.
abi <abi/4.0>,

profile wheelhouse-bwrap $copy flags=(unconfined) {
  userns,
}
PROFILE
if ! apparmor_parser --replace "$profile"; then
  # A profile that does not parse would fail apparmor.service at each boot.
  rm "$profile" "$root$copy"
  exit 1
fi
