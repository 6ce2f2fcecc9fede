#!/bin/bash
# Writes to stdout a root file system that can run a browser, laid out as deploy/Dockerfile's. It is made in seconds
# from this machine's own programs and the built dist/, and holds no hub. Needs: the `run` packages, busybox-static, tini.
set -euo pipefail; . "$(dirname "$0")/lib.sh"
PROJECT=$RIGS/../..; ROOT=$(mktemp -d); trap 'rm -rf --one-file-system "$ROOT"' EXIT

busybox_rootfs "$ROOT/usr"; rm -r "$ROOT"/usr/{tmp,etc}; chmod 755 "$ROOT"
mkdir -p "$ROOT"/{app/dist,app/node_modules,etc,usr/local/bin}; mkdir -m 777 "$ROOT/profile"; mkdir -m 1777 "$ROOT/tmp"
for folder in bin lib lib64; do ln -s "usr/$folder" "$ROOT/$folder"; done
echo 'wheelhouse:x:1000:1000::/tmp:/bin/false' >"$ROOT/etc/passwd"
cp "$PROJECT/package.json" "$ROOT/app/"; cp -r "$PROJECT/dist/sandbox" "$ROOT/app/dist/"
cp -rL "$PROJECT/node_modules/playwright-core" "$ROOT/app/node_modules/"; chmod -R a+rX "$ROOT/app"
node=$(realpath "$(command -v node)"); [[ $node == /usr/local/bin/node ]] || ln -s "$node" "$ROOT/usr/local/bin/node"

programs=("$node" /usr/bin/{tini,Xtigervnc,xkbcomp,openbox})
# Chromium loads these by name, so ldd does not show them.
plugins=(/usr/lib/*/lib{softokn3,freebl3,freeblpriv3,nssckbi}.so)
{
  printf '%s\n' "${programs[@]}" "${plugins[@]}" /usr/lib/chromium /etc/fonts /etc/xdg/openbox /usr/lib/locale/C.utf8 \
    /usr/share/{X11/xkb,X11/locale,fonts/truetype/liberation,themes/Clearlooks/openbox-3}
  ldd "${programs[@]}" "${plugins[@]}" /usr/lib/chromium/{chromium,*.so} | grep -oP '/\S+(?= \(0x)' | sed 's,^/lib,/usr/lib,'
} | sed 's,^/,,' | sort -u >"$ROOT/files"
tar --create --dereference --hard-dereference -C / --files-from "$ROOT/files" | tar --extract -C "$ROOT"; rm "$ROOT/files"
tar --create -C "$ROOT" .
