# Built from deploy/Dockerfile. Hubs and browsers use the same image.
image: wheelhouse:local
imagePullSecret: ""

# More than one needs a database, and a data volume that is ReadWriteMany.
replicas: 2

# The address that people and clients use. With an ingress, it follows from that.
publicUrl: ""

# Anything from docs/settings.md, written as in wheelhouse.yaml. It lands in a ConfigMap, so put secrets in `env`.
settings: {}
# Further variables of the hub's container, written as in a pod.
env: []

database:
  # A secret whose key `url` holds postgres://USER:PASSWORD@HOST/DATABASE,
  existingSecret: ""
  # or that address, for the chart to put in a secret. With neither, the store is SQLite and `replicas` must be 1.
  url: ""

# The hubs' one data folder: keys, files and thumbnails. Uninstalling keeps it.
data:
  existingClaim: ""
  storageClass: ""
  accessMode: ReadWriteMany
  size: 20Gi
  # A secret whose key `key` holds the hub's key, which then stays out of this volume and of backups.
  keySecret: ""

hub:
  resources:
    requests: { cpu: 250m, memory: 384Mi }
    limits: { cpu: "2", memory: 2Gi }
  nodeSelector: {}
  tolerations: []
  podAnnotations: {}

browsers:
  # Where their pods run; it must exist. Whoever may make pods in a namespace can read its secrets, so give them
  # one of their own. Empty means that of the release.
  namespace: ""
  # Start browsers even where the cluster does not enforce the NetworkPolicy.
  acceptOpenNetwork: false

# Chromium's own sandbox needs deploy/seccomp.json on each node. A DaemonSet puts it there, as root and through a
# hostPath. Switch it off if you deliver the file in another way.
seccomp:
  install: true
  kubeletFolder: /var/lib/kubelet

service:
  type: ClusterIP
  clusterIP: ""

ingress:
  enabled: false
  className: ""
  host: ""
  # The secret with the host's certificate. Without it, the address is http://.
  tlsSecret: ""
  annotations: {}
