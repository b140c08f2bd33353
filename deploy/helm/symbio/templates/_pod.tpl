{{/* The parts of a service's pod. */}}

{{/* Takes (list SERVICE VALUES), and ends inside the pod's spec, so that more may follow. */}}
{{- define "symbio.podStart" -}}
{{- $root := (first .).root }}
{{- $values := last . }}
{{- $labels := include "symbio.selector" (first .) | fromYaml -}}
metadata:
  labels: {{- merge $labels $values.podLabels | toYaml | nindent 4 }}
  {{- with $values.podAnnotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  serviceAccountName: {{ include "symbio.serviceAccount" $root }}
  automountServiceAccountToken: false
  enableServiceLinks: false # Their SYMBIO_* variables could be read as flags.
  securityContext: {{- toYaml $root.Values.podSecurityContext | nindent 4 }}
  {{- with $root.Values.imagePullSecrets }}
  imagePullSecrets: {{- toYaml . | nindent 4 }}
  {{- end }}
  {{- range $key := list "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
  {{- with get $values $key }}
  {{- dict $key . | toYaml | nindent 2 }}
  {{- end }}
  {{- end }}
{{- end }}

{{- define "symbio.commonArgs" -}}
- --models=/models
- --listen={{ .Values.listenHost }}:50051
- --admin={{ .Values.listenHost }}:9090
- --log-level={{ .Values.logLevel }}
- --drain-seconds={{ .Values.drainSeconds }}
- --grace-seconds={{ .Values.graceSeconds }}
{{- with .Values.tracing.endpoint }}
- {{ print "--otlp-endpoint=" . | quote }}
- --trace-share={{ $.Values.tracing.share }}
{{- end }}
{{- end }}

{{- define "symbio.workerArgs" -}}
{{- if .Values.internal.tlsSecret -}}
- --tls-cert=/etc/symbio/internal-tls/tls.crt
- --tls-key=/etc/symbio/internal-tls/tls.key
- --tls-ca=/etc/symbio/internal-tls/ca.crt
{{- else if .Values.internal.allowUnauthenticated -}}
- --allow-unauthenticated
{{- else }}
{{- fail "anyone could call the workers: set internal.tlsSecret or internal.allowUnauthenticated" }}
{{- end }}
{{- end }}

{{- define "symbio.frontArgs" -}}
{{- $api := .Values.api -}}
- --config=/etc/symbio/config/serving.json
- --max-connection-age-seconds={{ $api.maxConnectionAgeSeconds }}
{{- if $api.service.httpPort }}
- --http={{ .Values.listenHost }}:8080
{{- end }}
{{- if $api.tokenSecret }}
- --token-file=/etc/symbio/tokens/tokens
{{- end }}
{{- if $api.tlsSecret }}
- --tls-cert=/etc/symbio/api-tls/tls.crt
- --tls-key=/etc/symbio/api-tls/tls.key
{{- end }}
{{- if $api.requireClientCertificate }}
{{- $_ := required "api.requireClientCertificate needs api.tlsSecret" $api.tlsSecret }}
- --tls-ca=/etc/symbio/api-tls/ca.crt
{{- else if not $api.tokenSecret }}
{{- if not $api.allowUnauthenticated }}
{{- fail "anyone could call the API: set api.tokenSecret or api.allowUnauthenticated" }}
{{- end }}
- --allow-unauthenticated
{{- end }}
{{- range $worker := include "symbio.workers" . | fromYamlArray }}
{{- $service := include "symbio.serviceName" (dict "root" $ "name" $worker) }}
- --{{ $worker }}={{ $service }}.{{ $.Release.Namespace }}.svc:50051
{{- end }}
{{- if and (eq .Values.mode "fleet") .Values.internal.tlsSecret }}
- --worker-cert=/etc/symbio/internal-tls/tls.crt
- --worker-key=/etc/symbio/internal-tls/tls.key
- --worker-ca=/etc/symbio/internal-tls/ca.crt
{{- end }}
{{- end }}

{{/* The Secrets that a service reads, by their folders in /etc/symbio. */}}
{{- define "symbio.secrets" -}}
{{- $values := .root.Values }}
{{- if eq .name (include "symbio.front" .root) }}
{{- with $values.api.tokenSecret }}
tokens: {{ quote . }}
{{- end }}
{{- with $values.api.tlsSecret }}
api-tls: {{ quote . }}
{{- end }}
{{- end }}
{{- if and (eq $values.mode "fleet") $values.internal.tlsSecret }}
internal-tls: {{ quote $values.internal.tlsSecret }}
{{- end }}
{{- end }}

{{- define "symbio.modelVolume" -}}
{{- $models := .Values.models }}
{{- if $models.sync.source -}}
emptyDir: {sizeLimit: {{ $models.sync.sizeLimit | quote }}}
{{- else if $models.volume }}
{{- toYaml $models.volume }}
{{- else -}}
{{- $missing := "set models.existingClaim, models.volume or models.sync.source" -}}
persistentVolumeClaim:
  claimName: {{ required $missing $models.existingClaim | quote }}
  readOnly: true
{{- end }}
{{- end }}

{{/*
The first copy ends before the server starts, which would otherwise serve whichever version came
first. Later copies need no care: a version counts only once its checksums hold.
*/}}
{{- define "symbio.syncContainers" -}}
{{- $sync := `rclone sync --config=/dev/null --exclude='.*/**' "$SOURCE" /models` -}}
- name: fetch-models
  command: [sh, -c, {{ print "exec " $sync | quote }}]
  {{- include "symbio.syncContainer" . | nindent 2 }}
- name: sync-models
  restartPolicy: Always
  command:
    - sh
    - -c
    - |
      trap 'exit 0' TERM
      while true; do
        (sleep {{ .Values.models.sync.intervalSeconds | int }}; {{ $sync }}) &
        wait
      done
  {{- include "symbio.syncContainer" . | nindent 2 }}
{{- end }}

{{- define "symbio.syncContainer" -}}
{{- $sync := .Values.models.sync -}}
image: {{ $sync.image | quote }}
env:
  - {name: SOURCE, value: {{ $sync.source | quote }}}
{{- with $sync.envSecret }}
envFrom:
  - secretRef: {name: {{ quote . }}}
{{- end }}
resources: {{- toYaml $sync.resources | nindent 2 }}
securityContext: {{- toYaml .Values.securityContext | nindent 2 }}
volumeMounts:
  - {name: models, mountPath: /models}
{{- end }}
