#!/bin/bash
# Ends all in the cgroup that system-up.sh made, and removes it.
set -euo pipefail; . "$(dirname "$0")/lib.sh"
CG=$(findmnt -n -t cgroup2 -o TARGET | head -1)/$RIG-system
if [[ -d $CG ]]; then echo 1 >"$CG/cgroup.kill"; wait_for 20 cg_remove "$CG"; fi
rm -rf --one-file-system "$BASE/system"
