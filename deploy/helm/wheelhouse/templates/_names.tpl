{{- define "wheelhouse.name" -}}
{{- ternary .Release.Name (printf "%s-wheelhouse" .Release.Name) (contains "wheelhouse" .Release.Name) | trunc 50 | trimSuffix "-" -}}
{{- end -}}

{{- define "wheelhouse.browsersNamespace" -}}
{{- .Values.browsers.namespace | default .Release.Namespace -}}
{{- end -}}

{{/* Takes the root and a component. The hub gives browsers' pods the same three labels. */}}
{{- define "wheelhouse.labels" -}}
{{- dict "app.kubernetes.io/name" "wheelhouse" "app.kubernetes.io/instance" (first .).Release.Name "app.kubernetes.io/component" (last .) | toJson -}}
{{- end -}}

{{- define "wheelhouse.publicUrl" -}}
{{- if .Values.publicUrl -}}
{{- .Values.publicUrl -}}
{{- else if .Values.ingress.enabled -}}
http{{ if .Values.ingress.tlsSecret }}s{{ end }}://{{ .Values.ingress.host }}
{{- else -}}
http://localhost:8931
{{- end -}}
{{- end -}}

{{- define "wheelhouse.settings" -}}
{{- $service := printf "%s.%s.svc" (include "wheelhouse.name" .) .Release.Namespace -}}
{{- $hosts := concat (list $service (printf "%s.cluster.local" $service)) (.Values.settings.allowed_hosts | default list) -}}
{{- $kubernetes := dict "namespace" (include "wheelhouse.browsersNamespace" .) "instance" .Release.Name "image" .Values.image "egress_port" 8932 "accept_open_network" .Values.browsers.acceptOpenNetwork -}}
{{- with .Values.imagePullSecret }}{{ $_ := set $kubernetes "image_pull_secret" . }}{{ end -}}
{{- $own := dict "runtime" "kubernetes" "host" "0.0.0.0" "port" 8931 "public_url" (include "wheelhouse.publicUrl" .) "allowed_hosts" $hosts "kubernetes" $kubernetes -}}
{{- mergeOverwrite (dict "shutdown_delay" "10s") (deepCopy .Values.settings) $own | toYaml -}}
{{- end -}}
