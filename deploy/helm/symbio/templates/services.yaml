{{- $front := dict "root" . "name" (include "symbio.front" .) -}}
apiVersion: v1
kind: Service
metadata:
  {{- include "symbio.releaseMetadata" . | nindent 2 }}
  {{- with .Values.api.service.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.api.service.type }}
  selector: {{- include "symbio.selector" $front | nindent 4 }}
  ports:
    - name: grpc
      port: {{ .Values.api.service.port }}
      targetPort: grpc
      appProtocol: {{ include "symbio.appProtocol" $front }}
    {{- with .Values.api.service.httpPort }}
    - name: http
      port: {{ . }}
      targetPort: http
      appProtocol: {{ empty $.Values.api.tlsSecret | ternary "http" "https" }}
    {{- end }}
{{- range $name, $_ := include "symbio.services" . | fromYaml }}
{{- $service := dict "root" $ "name" $name }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "symbio.metadata" $service | nindent 2 }}
spec:
  clusterIP: None # The name resolves to every ready pod, and the caller balances.
  selector: {{- include "symbio.selector" $service | nindent 4 }}
  ports:
    - name: grpc
      port: 50051
      targetPort: grpc
      appProtocol: {{ include "symbio.appProtocol" $service }}
    - {name: admin, port: 9090, targetPort: admin, appProtocol: http}
{{- end }}
