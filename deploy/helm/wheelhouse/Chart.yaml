apiVersion: v2
name: wheelhouse
description: Real, isolated browsers for AI agents, with a pod for each
type: application
version: 0.1.0
appVersion: "0.1.0"
