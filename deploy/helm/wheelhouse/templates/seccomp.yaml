{{- if .Values.seccomp.install }}
{{- $labels := include "wheelhouse.labels" (list . "seccomp") }}
{{- $browsers := .Values.settings.kubernetes | default dict }}
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: {{ include "wheelhouse.name" . }}-seccomp
  labels: {{ $labels }}
spec:
  selector:
    matchLabels: {{ $labels }}
  template:
    metadata:
      labels: {{ $labels }}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      nodeSelector: {{ $browsers.node_selector | default dict | toJson }}
      tolerations: {{ $browsers.tolerations | default list | toJson }}
      {{- with .Values.imagePullSecret }}
      imagePullSecrets: [{ name: {{ . }} }]
      {{- end }}
      containers:
        # By running, it also keeps the image on the node, so that no browser waits for a pull.
        - name: install
          image: {{ .Values.image | quote }}
          args:
            - sh
            - -ec
            - cp /app/deploy/seccomp.json /node/draft; mv /node/draft /node/seccomp.json; exec sleep 2147483647
          resources:
            requests: { cpu: 1m, memory: 8Mi }
            limits: { cpu: 200m, memory: 64Mi }
          securityContext:
            runAsUser: 0
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
            seccompProfile: { type: RuntimeDefault }
          volumeMounts:
            - { name: profiles, mountPath: /node }
      volumes:
        - name: profiles
          hostPath: { path: {{ .Values.seccomp.kubeletFolder }}/seccomp/wheelhouse, type: DirectoryOrCreate }
{{- end }}
