#!/bin/bash
# Node, in the control plane's network. As `process.execPath`, it puts the processes that run tests there.
exec "$(dirname "$0")/k8s-run.sh" "$RIG_NODE" "$@"
