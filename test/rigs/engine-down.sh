#!/bin/bash
# Ending pid 1 of the engine's pid namespace ends its containers too.
set -euo pipefail; . "$(dirname "$0")/lib.sh"
if p=$(pid_live "$BASE/engine/init.pid"); then kill -KILL "$p"; wait_for 60 test ! -e "/proc/$p"; fi
host_down podman
rm -rf --one-file-system "$BASE/engine"
