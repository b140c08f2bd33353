apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "symbio.releaseMetadata" . | nindent 2 }}
data:
  serving.json: {{ dict "models" (.Values.models.pins | default dict) | toJson | quote }}
