#!/bin/bash
# k8s-image.sh OUT.tar [hub]: image-light.sh's files as wheelhouse:light, in the form that `docker save` writes.
# With `hub`, it also holds the built hub and its packages, laid out as in deploy/Dockerfile.
set -euo pipefail; . "$(dirname "$0")/lib.sh"
PROJECT=$RIGS/../..; WORK=$(mktemp -d -p "$(dirname "$1")"); trap 'rm -rf --one-file-system "$WORK"' EXIT
layers=(browser.tar); "$RIGS/image-light.sh" >"$WORK/browser.tar"

if [[ ${2:-} == hub ]]; then
  mkdir -p "$WORK/root/usr/local/bin"
  printf '#!/bin/sh\nexec node /app/bin/wheelhouse.js "$@"\n' >"$WORK/root/usr/local/bin/wheelhouse"
  chmod -R 755 "$WORK/root"; tar -C "$WORK/root" -cf "$WORK/hub.tar" usr/local/bin/wheelhouse
  tar -C / -rf "$WORK/hub.tar" --dereference "usr/lib/$(uname -m)-linux-gnu"/{librt.so.1,libdl.so.2,libpthread.so.0}   # for SQLite
  ( cd "$PROJECT"
    node -p "Object.entries(require('./package-lock.json').packages)
      .flatMap(([path, { dev }]) => (path.split('node_modules/').length === 2 && !dev && fs.existsSync(path) ? [path] : [])).join('\n')" |
      tar -rf "$WORK/hub.tar" --dereference --hard-dereference --mode a+rX --transform 's,^,app/,' \
        --exclude='*.map' --exclude='*.d.ts' --exclude='*.d.[cm]ts' bin dist deploy/seccomp.json --files-from - )
  layers+=(hub.tar)
fi

listed() { local IFS=,; echo "[$*]"; }
ids=(); for layer in "${layers[@]}"; do ids+=("\"sha256:$(openssl dgst -sha256 -r "$WORK/$layer" | cut -c1-64)\""); done
cat >"$WORK/config.json" <<CONFIG
{"architecture":"$(dpkg --print-architecture)","os":"linux","rootfs":{"type":"layers","diff_ids":$(listed "${ids[@]}")},
 "config":{"User":"1000:1000","Entrypoint":["tini","--"],"Env":["PATH=/usr/local/bin:/usr/bin","HOME=/tmp","WHEELHOUSE_DATA_DIR=/data"]}}
CONFIG
echo "[{\"Config\":\"config.json\",\"RepoTags\":[\"wheelhouse:light\"],\"Layers\":$(listed $(printf '"%s" ' "${layers[@]}"))}]" >"$WORK/manifest.json"
tar -C "$WORK" -cf "$1" manifest.json config.json "${layers[@]}"
