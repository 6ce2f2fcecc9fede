{{- $name := include "wheelhouse.name" . }}
{{- $labels := include "wheelhouse.labels" (list . "hub") }}
{{- $database := or .Values.database.existingSecret .Values.database.url }}
{{- if and (gt (int .Values.replicas) 1) (not $database) }}
{{- fail "Replicas share a PostgreSQL database. Set database.existingSecret or database.url, or set replicas to 1." }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  labels: {{ $labels }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {{ $labels }}
  {{- if $database }}
  strategy:
    type: RollingUpdate
    # All new hubs start at once, so that two releases serve side by side only briefly.
    rollingUpdate: { maxUnavailable: 0, maxSurge: 100% }
  {{- else }}
  # SQLite takes one hub at a time.
  strategy: { type: Recreate }
  {{- end }}
  template:
    metadata:
      labels: {{ $labels }}
      {{- $checksum := dict "checksum/settings" (print (include "wheelhouse.settings" .) .Values.database.url | sha256sum) }}
      {{- /* An emptyDir would otherwise keep the Cluster Autoscaler from removing the node. */}}
      {{- $evictable := dict "cluster-autoscaler.kubernetes.io/safe-to-evict-local-volumes" "temporary" }}
      annotations: {{ merge $checksum .Values.hub.podAnnotations $evictable | toJson }}
    spec:
      serviceAccountName: {{ $name }}
      # Covers shutdown_delay and the calls under way. SIGTERM leaves browsers running.
      terminationGracePeriodSeconds: 45
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: { type: RuntimeDefault }
      {{- with .Values.imagePullSecret }}
      imagePullSecrets: [{ name: {{ . }} }]
      {{- end }}
      nodeSelector: {{ toJson .Values.hub.nodeSelector }}
      tolerations: {{ toJson .Values.hub.tolerations }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{ $labels }}
      containers:
        - name: hub
          image: {{ .Values.image | quote }}
          args: [wheelhouse, serve, --quiet]
          env:
            - { name: WHEELHOUSE_CONFIG, value: /etc/wheelhouse/wheelhouse.yaml }
            # The hub makes this folder and keeps it private, which a volume's root is not.
            - { name: WHEELHOUSE_DATA_DIR, value: /data/wheelhouse }
            # The kubelet fills in the Service's address.
            - name: WHEELHOUSE_KUBERNETES_HUB_ADDRESS
              value: $({{ printf "%s-egress" $name | upper | replace "-" "_" }}_SERVICE_HOST):8932
            {{- if $database }}
            - name: WHEELHOUSE_DATABASE_URL
              valueFrom:
                secretKeyRef: { name: {{ .Values.database.existingSecret | default (printf "%s-database" $name) }}, key: url }
            {{- end }}
            {{- if .Values.data.keySecret }}
            - { name: WHEELHOUSE_SECRET_KEY_FILE, value: /run/wheelhouse-key/key }
            {{- end }}
            {{- range .Values.env }}
            - {{ toJson . }}
            {{- end }}
          ports:
            - { name: http, containerPort: 8931 }
            - { name: egress, containerPort: 8932 }
            - { name: closed, containerPort: 8933 }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 150
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          resources: {{ toJson .Values.hub.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: settings, mountPath: /etc/wheelhouse, readOnly: true }
            - { name: temporary, mountPath: /tmp }
            {{- if .Values.data.keySecret }}
            - { name: key, mountPath: /run/wheelhouse-key, readOnly: true }
            {{- end }}
      volumes:
        - name: data
          persistentVolumeClaim: { claimName: {{ .Values.data.existingClaim | default (printf "%s-data" $name) }} }
        - name: settings
          configMap: { name: {{ $name }} }
        - name: temporary
          emptyDir: {}
        {{- with .Values.data.keySecret }}
        - name: key
          secret: { secretName: {{ . | quote }}, defaultMode: 0440, items: [{ key: key, path: key }] }
        {{- end }}
{{- if gt (int .Values.replicas) 1 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ $name }}
  labels: {{ $labels }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{ $labels }}
{{- end }}
