#!/bin/bash
# Runs a command as root of the test system.
set -euo pipefail; . "$(dirname "$0")/lib.sh"
init=$(pid_live "$BASE/system/init.pid")
exec nsenter --target "$init" --all --root --wd -- env -i PATH=/opt/node:/usr/bin:/bin "$@"
