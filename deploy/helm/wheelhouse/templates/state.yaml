{{- $name := include "wheelhouse.name" . }}
{{- $labels := include "wheelhouse.labels" (list . "hub") }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}
  labels: {{ $labels }}
data:
  wheelhouse.yaml: {{ include "wheelhouse.settings" . | quote }}
{{- if and .Values.database.url (not .Values.database.existingSecret) }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}-database
  labels: {{ $labels }}
data:
  url: {{ .Values.database.url | b64enc }}
{{- end }}
{{- if not .Values.data.existingClaim }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ $name }}-data
  labels: {{ $labels }}
  annotations:
    helm.sh/resource-policy: keep
spec:
  accessModes: [{{ .Values.data.accessMode }}]
  {{- with .Values.data.storageClass }}
  storageClassName: {{ . }}
  {{- end }}
  resources:
    requests: { storage: {{ .Values.data.size }} }
{{- end }}
