#!/bin/bash
# Builds deploy/Dockerfile, unchanged, as wheelhouse:local on the Docker rig, which must be up with APT_RELAY=1.
# The rig can pull nothing, so its bases are made here, once: Debian with conda-forge's Node 24, and the same
# with an npm cache that holds the lock file's packages. Needs: mmdebstrap, micromamba.
set -euo pipefail; . "$(dirname "$0")/lib.sh"
export DOCKER_HOST=unix://$HOSTS/engine/docker.sock DOCKER_BUILDKIT=0
PROJECT=$RIGS/../..; WORK=$BASE/image-work
have() { docker image inspect "$1" >/dev/null 2>&1; }
rm -rf --one-file-system "$WORK"; mkdir -p "$WORK"; trap 'rm -rf --one-file-system "$WORK"' EXIT

if ! have rig/node:24; then
  micromamba create -y -q -p "$WORK/opt/node" -c conda-forge nodejs=24
  apt-get indextargets --format 'deb $(REPO_URI) $(RELEASE) main' 'Origin: Debian' | sort -u >"$WORK/sources.list"
  unshare --mount mmdebstrap --quiet --variant=apt --dpkgopt=force-unsafe-io \
    --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/locale/*' \
    "$(. /etc/os-release; echo "$VERSION_CODENAME")" "$WORK/base.tar" "$WORK/sources.list"
  mkdir -p "$WORK/usr/local/bin"; ln -s /opt/node/bin/{node,npm} "$WORK/usr/local/bin/"
  tar -C "$WORK" -rf "$WORK/base.tar" --exclude=opt/node/include opt/node usr/local/bin/{node,npm}
  docker import -c 'ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin' "$WORK/base.tar" rig/node:24
fi

cached=rig/node-with-cache:$(sha256sum <"$PROJECT/package-lock.json" | cut -c1-12)
if ! have "$cached"; then
  mkdir -p "$WORK/npm/project"; cp "$PROJECT"/package{,-lock}.json "$WORK/npm/project/"
  (cd "$WORK/npm/project"; npm ci --ignore-scripts --no-audit --no-fund --cache "$WORK/npm/context/cache")
  printf 'FROM rig/node:24\nCOPY cache/_cacache /root/.npm/_cacache\nENV npm_config_offline=true\n' >"$WORK/npm/context/Dockerfile"
  docker build --quiet --tag "$cached" "$WORK/npm/context"
fi

docker build --force-rm --file "$PROJECT/deploy/Dockerfile" --tag wheelhouse:local --build-arg BASE=rig/node:24 \
  --build-arg "BUILD_BASE=$cached" --build-arg http_proxy=http://172.30.0.1:23142 "$PROJECT"
