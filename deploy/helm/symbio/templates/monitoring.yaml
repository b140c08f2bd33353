{{- $monitoring := .Values.monitoring }}
{{- if $monitoring.serviceMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "symbio.releaseMetadata" . | nindent 2 }}
    {{- with $monitoring.serviceMonitor.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  selector:
    matchLabels: {{- include "symbio.releaseSelector" . | nindent 6 }}
  endpoints:
    - port: admin
      interval: {{ $monitoring.serviceMonitor.interval }}
      relabelings:
        - action: replace
          targetLabel: job
          replacement: {{ include "symbio.job" . }}
        - action: replace
          targetLabel: component
          sourceLabels: [__meta_kubernetes_pod_label_app_kubernetes_io_component]
{{- end }}
{{- if $monitoring.rules.enabled }}
{{- $job := include "symbio.job" . }}
{{- $rules := .Files.Get "files/alerts.yml" | replace `job="symbio"` (printf "job=%q" $job) }}
{{- $rules = fromYaml $rules }}
{{- range $group := $rules.groups }}
{{- range $group.rules }}{{ $_ := set .labels "job" $job }}{{ end }}
{{- end }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "symbio.releaseMetadata" . | nindent 2 }}
    {{- with $monitoring.rules.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec: {{- toYaml $rules | nindent 2 }}
{{- end }}
{{- if $monitoring.dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "symbio.metadata" (dict "root" . "name" "dashboard") | nindent 2 }}
    {{- with $monitoring.dashboard.labels }}{{ toYaml . | nindent 4 }}{{ end }}
data:
  symbio.json: | {{- .Files.Get "files/dashboard.json" | nindent 4 }}
{{- end }}
