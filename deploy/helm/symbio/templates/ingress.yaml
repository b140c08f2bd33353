{{- $ingress := .Values.ingress }}
{{- if $ingress.enabled -}}
{{- if and (eq $ingress.port "http") (not .Values.api.service.httpPort) }}
{{- fail "ingress.port is http, but api.service.httpPort is 0" }}
{{- end -}}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "symbio.releaseMetadata" . | nindent 2 }}
  {{- with $ingress.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- with $ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with $ingress.tlsSecret }}
  tls:
    - hosts: [{{ quote $ingress.host }}]
      secretName: {{ quote . }}
  {{- end }}
  rules:
    - host: {{ required "ingress.enabled needs ingress.host" $ingress.host | quote }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: {{ include "symbio.fullname" . }}
                port: {name: {{ $ingress.port }}}
{{- end }}
