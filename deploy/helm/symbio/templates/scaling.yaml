{{- range $name, $values := include "symbio.services" . | fromYaml }}
{{- $service := dict "root" $ "name" $name }}
{{- if $values.autoscaling.enabled }}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  {{- include "symbio.metadata" $service | nindent 2 }}
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: {{ include "symbio.serviceName" $service }}
  minReplicas: {{ $values.autoscaling.minReplicas }}
  maxReplicas: {{ $values.autoscaling.maxReplicas }}
  metrics:
    - type: ContainerResource # Sidecars do not count.
      containerResource:
        name: cpu
        container: symbio
        target:
          type: Utilization
          averageUtilization: {{ $values.autoscaling.cpuPercent }}
{{- end }}
{{- if $values.disruptionBudget.enabled }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "symbio.metadata" $service | nindent 2 }}
spec:
  maxUnavailable: {{ $values.disruptionBudget.maxUnavailable }}
  unhealthyPodEvictionPolicy: AlwaysAllow # A pod without a model must not block a node's drain.
  selector:
    matchLabels: {{- include "symbio.selector" $service | nindent 6 }}
{{- end }}
{{- end }}
