{{- $policy := .Values.networkPolicy }}
{{- if $policy.enabled }}
{{- $front := include "symbio.front" . }}
{{- $names := include "symbio.services" . | fromYaml | keys | sortAlpha }}
{{- range $name := ternary (append $names "batch") $names .Values.batch.enabled }}
{{- $service := dict "root" $ "name" $name }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "symbio.metadata" $service | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "symbio.selector" $service | nindent 6 }}
  policyTypes: [Ingress, Egress]
  {{- /* A rule with an empty `from` would admit everybody, so it is left out. */}}
  ingress:
    {{- if eq $name "batch" }} []
    {{- else if ne $name $front }}
    - ports: [{port: 50051, protocol: TCP}]
      from:
        - podSelector:
            matchLabels: {{- include "symbio.selector" (dict "root" $ "name" $front) | nindent 14 }}
    {{- else if $policy.apiFrom }}
    - ports: [{port: 50051, protocol: TCP}, {port: 8080, protocol: TCP}]
      from: {{- toYaml $policy.apiFrom | nindent 8 }}
    {{- end }}
    {{- with and (ne $name "batch") $policy.metricsFrom }}
    - ports: [{port: 9090, protocol: TCP}]
      from: {{- toYaml . | nindent 8 }}
    {{- end }}
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    {{- if eq $name "coordinator" }}
    - ports: [{port: 50051, protocol: TCP}]
      to:
        - podSelector:
            matchLabels: {{- include "symbio.releaseSelector" $ | nindent 14 }}
    {{- end }}
    {{- with and $.Values.models.sync.source $.Values.models.sync.egress }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
    {{- with $policy.extraEgress }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
{{- end }}
{{- end }}
