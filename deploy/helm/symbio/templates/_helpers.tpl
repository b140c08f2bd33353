{{/* Templates about one service take (dict "root" $ "name" NAME); the others take $. */}}

{{- define "symbio.name" -}}
{{ .Values.nameOverride | default .Chart.Name | trunc 63 | trimSuffix "-" }}
{{- end }}

{{/* Leaves room for "-coordinator" in a name of 63 characters. */}}
{{- define "symbio.fullname" -}}
{{- $name := include "symbio.name" . }}
{{- $full := contains $name .Release.Name | ternary .Release.Name (print .Release.Name "-" $name) }}
{{- .Values.fullnameOverride | default $full | trunc 51 | trimSuffix "-" }}
{{- end }}

{{- define "symbio.serviceName" -}}
{{ include "symbio.fullname" .root }}-{{ .name }}
{{- end }}

{{- define "symbio.serviceAccount" -}}
{{- $account := .Values.serviceAccount }}
{{- $account.name | default (ternary (include "symbio.fullname" .) "default" $account.create) }}
{{- end }}

{{/* The `job` label of this release's metrics. */}}
{{- define "symbio.job" -}}
{{ .Release.Namespace }}/{{ include "symbio.fullname" . }}
{{- end }}

{{/* The service that has the public API. */}}
{{- define "symbio.front" -}}
{{ eq .Values.mode "fleet" | ternary "coordinator" "all-in-one" }}
{{- end }}

{{- define "symbio.workers" -}}
{{ if eq .Values.mode "fleet" }}[detector, segmenter, encoder, classifier]{{ else }}[]{{ end }}
{{- end }}

{{/* Each service's values by its name, with the defaults filled in. */}}
{{- define "symbio.services" -}}
{{- $names := append (include "symbio.workers" . | fromYamlArray) (include "symbio.front" .) }}
{{- $services := dict }}
{{- range $name := $names }}
{{- $own := get $.Values (eq $name "all-in-one" | ternary "allInOne" $name) | default dict }}
{{- $_ := set $services $name (mergeOverwrite (deepCopy $.Values.defaults) (deepCopy $own)) }}
{{- end }}
{{- toYaml $services }}
{{- end }}

{{- define "symbio.releaseSelector" -}}
app.kubernetes.io/name: {{ include "symbio.name" . | quote }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "symbio.selector" -}}
{{ include "symbio.releaseSelector" .root }}
app.kubernetes.io/component: {{ .name }}
{{- end }}

{{- define "symbio.labels" -}}
{{ include "symbio.releaseSelector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ print .Chart.Name "-" .Chart.Version | replace "+" "_" | trunc 63 }}
{{- end }}

{{/* These two end with the labels, so that more may follow. */}}
{{- define "symbio.releaseMetadata" -}}
name: {{ include "symbio.fullname" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "symbio.labels" . | nindent 2 }}
{{- end }}

{{- define "symbio.metadata" -}}
name: {{ include "symbio.serviceName" . }}
namespace: {{ .root.Release.Namespace | quote }}
labels:
  {{- include "symbio.labels" .root | nindent 2 }}
  app.kubernetes.io/component: {{ .name }}
{{- end }}

{{- define "symbio.image" -}}
{{- $image := .Values.image }}
{{- if $image.digest }}{{ $image.repository }}@{{ $image.digest }}
{{- else }}{{ $image.repository }}:{{ $image.tag | default .Chart.AppVersion }}
{{- end }}
{{- end }}

{{/* A proxy must not read TLS as gRPC. */}}
{{- define "symbio.appProtocol" -}}
{{- $isFront := eq .name (include "symbio.front" .root) }}
{{- if (ternary .root.Values.api .root.Values.internal $isFront).tlsSecret }}tls
{{- else }}grpc
{{- end }}
{{- end }}
