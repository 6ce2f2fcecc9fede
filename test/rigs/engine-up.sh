#!/bin/bash
# Another container engine, with the Docker API at $RIG_DIR/engine/api.sock and no network. Needs: podman docker.io tini.
# ENGINE=podman runs as root in a test host. ENGINE=rootless-docker and rootless-podman run as the unused uid
# ENGINE_UID, with their containers' users mapped to other unused ids, as /etc/subuid would have them.
set -euo pipefail; . "$(dirname "$0")/lib.sh"
D=$BASE/engine; API=unix://$D/api.sock; SUBORDINATE=2000000
mkdir -p "$D"/{home,run}
podman=(podman --cgroup-manager cgroupfs --events-backend none --root "$D/data" --runroot "$D/run" system service --time 0 "$API")

rootless() { # command...
  chown -R "$ENGINE_UID:$ENGINE_UID" "$D"
  ( cd /; exec setsid setpriv --reuid="$ENGINE_UID" --regid="$ENGINE_UID" --clear-groups unshare --user \
      sh -c 'until grep -q . /proc/self/uid_map; do sleep 0.05; done; exec "$@"' - \
      unshare --net --mount --pid --fork --mount-proc \
      sh -ec 'for own in /run /etc/docker; do mount -t tmpfs tmpfs $own; done; mount --make-rshared /; exec "$@"' - \
      env -i PATH=/usr/sbin:/usr/bin HOME="$D/home" XDG_RUNTIME_DIR="$D/run" tini -- "$@"
  ) </dev/null >"$D/log" 2>&1 &
  local outer=$! map
  wait_for 10 test ! "/proc/$outer/ns/user" -ef /proc/self/ns/user
  # The kernel takes a map only in one write.
  printf '0 %s 1\n1 %s 65536\n' "$ENGINE_UID" $SUBORDINATE >"$D/map"
  for map in gid_map uid_map; do cat "$D/map" >"/proc/$outer/$map"; done
  wait_for 10 pgrep -P "$outer" -x tini || { cat "$D/log" >&2; return 1; }
  pid_save "$(pgrep -P "$outer" -x tini)" "$D/init.pid"
}

case $ENGINE in
  podman) host_up podman; host_daemon podman podman "${podman[@]}"; ln -s "$HOSTS/podman/log/podman.log" "$D/log" ;;
  rootless-docker) rootless dockerd --rootless -H "$API" --group 0 --data-root "$D/data" --bridge none --iptables=false ;;
  # What Podman sets once it has entered its user namespace.
  rootless-podman) rootless env _CONTAINERS_USERNS_CONFIGURED=done _CONTAINERS_ROOTLESS_{U,G}ID="$ENGINE_UID" "${podman[@]}" ;;
esac
wait_for 60 docker --host "$API" version || { tail "$D/log" >&2; exit 1; }
