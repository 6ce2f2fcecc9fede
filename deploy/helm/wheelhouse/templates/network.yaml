{{- $name := include "wheelhouse.name" . }}
{{- $labels := include "wheelhouse.labels" (list . "hub") }}
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels: {{ $labels }}
spec:
  type: {{ .Values.service.type }}
  {{- with .Values.service.clusterIP }}
  clusterIP: {{ . }}
  {{- end }}
  selector: {{ $labels }}
  ports:
    - { name: http, port: 8931, targetPort: http }
---
# For browsers' pods alone. A worker that reaches `closed` knows that the policy below is not enforced.
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}-egress
  labels: {{ $labels }}
spec:
  selector: {{ $labels }}
  ports:
    - { name: egress, port: 8932, targetPort: egress }
    - { name: closed, port: 8933, targetPort: closed }
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ $name }}-browsers
  namespace: {{ include "wheelhouse.browsersNamespace" . }}
  labels: {{ $labels }}
spec:
  podSelector:
    matchLabels: {{ include "wheelhouse.labels" (list . "browser") }}
  policyTypes: [Ingress, Egress]
  {{- $hubs := dict "namespaceSelector" (dict "matchLabels" (dict "kubernetes.io/metadata.name" .Release.Namespace)) "podSelector" (dict "matchLabels" (fromJson $labels)) | toJson }}
  ingress:
    - from: [{{ $hubs }}]
      ports: [{ protocol: TCP, port: 8934 }]
  egress:
    - to: [{{ $hubs }}]
      ports: [{ protocol: TCP, port: 8932 }]
{{- if .Values.ingress.enabled }}
{{- $host := required "Set ingress.host to the name that people and clients use." .Values.ingress.host }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: {{ $name }}
  labels: {{ $labels }}
  annotations: {{ toJson .Values.ingress.annotations }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ . }}
  {{- end }}
  {{- with .Values.ingress.tlsSecret }}
  tls:
    - { hosts: [{{ $host | quote }}], secretName: {{ . }} }
  {{- end }}
  rules:
    - host: {{ $host | quote }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: { name: {{ $name }}, port: { name: http } }
{{- end }}
