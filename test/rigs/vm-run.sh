#!/bin/bash
# vm-run.sh FOLDER: boots Debian's kernel and this machine's systemd in an emulator, with cgroup v2 alone and no network.
# There it runs FOLDER/scenario.sh as root, prints what that prints, and powers off. FOLDER is at /opt/test, and this
# checkout, once built, at /opt/wheelhouse. All that it sees of this machine is read-only.
# Needs, on amd64: qemu-system-x86 busybox-static systemd. The kernel's package is unpacked, not installed.
set -euo pipefail; . "$(dirname "$0")/lib.sh"
CHECKOUT=$(realpath "$RIGS/../.."); KERNEL=$BASE/kernel; WORK=$(mktemp -d); trap 'rm -rf "$WORK"' EXIT
MODULES="virtio_ring virtio virtio_pci_modern_dev virtio_pci_legacy_dev virtio_pci netfs fscache 9pnet 9pnet_virtio 9p"

if [[ ! -d $KERNEL ]]; then
  mkdir -p "$WORK/kernel" "$BASE"
  (cd "$WORK"; apt-get download -qq "$(apt-cache depends linux-image-amd64 | awk '/Depends:/ { print $2 }')")
  dpkg-deb --fsys-tarfile "$WORK"/*.deb | tar -x -C "$WORK/kernel" --wildcards '*/vmlinuz-*' '*/virtio*' '*/9p*' '*/netfs*' '*/fscache*'
  mv "$WORK/kernel" "$KERNEL"
fi

R=$WORK/root; UNITS=$R/etc/systemd/system
mkdir -p "$R"/{usr,proc,sys,dev,run,var/lib,var/tmp,rig,opt/wheelhouse} "$UNITS"; mkdir -m 1777 "$R/tmp"
for folder in bin sbin lib lib64; do ln -s "usr/$folder" "$R/$folder"; done
cp /bin/busybox "$R/rig/"; cp -r "$1" "$R/opt/test"; cp /etc/os-release "$R/etc/"
find "$KERNEL" -name '*.ko*' -exec cp -t "$R/rig" {} +
printf '%s::/:/bin/false\n' root:x:0:0 wheelhouse:x:200:200 >"$R/etc/passwd"; printf '%s\n' root:x:0: wheelhouse:x:200: >"$R/etc/group"
for target in sysinit basic multi-user; do echo '[Unit]' >"$UNITS/$target.target"; done
printf '[Unit]\nWants=scenario.service\n' >"$UNITS/default.target"
printf '[Service]\nExecStart=/bin/sh -c "sh /opt/test/scenario.sh >/dev/console 2>&1; /rig/busybox poweroff -f"\n' >"$UNITS/scenario.service"
cat >"$R/init" <<INIT
#!/rig/busybox sh
for module in $MODULES; do /rig/busybox insmod /rig/\$module.ko*; done
share() { /rig/busybox mount -t 9p -o ro,trans=virtio,cache=loose,msize=512000 "\$@"; }
share usr /usr; share checkout /opt/wheelhouse
SYSTEMD_UNIT_PATH=/etc/systemd/system SYSTEMD_GENERATOR_PATH=/nonexistent exec /lib/systemd/systemd
INIT
chmod 755 "$R/init" "$R"
(cd "$R"; find . | busybox cpio -o -H newc -R 0:0 2>/dev/null) >"$WORK/initramfs"

share() { echo "local,mount_tag=$1,path=$2,security_model=none,readonly=on,multidevs=remap"; }
qemu-system-x86_64 -accel tcg -m 1024 -nodefaults -nic none -display none -serial stdio -no-reboot \
  -kernel "$KERNEL"/boot/vmlinuz-* -initrd "$WORK/initramfs" -append 'console=ttyS0 quiet panic=-1 mitigations=off rootfstype=tmpfs' \
  -virtfs "$(share usr /usr)" -virtfs "$(share checkout "$CHECKOUT")" </dev/null
