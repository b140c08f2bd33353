{{- range $name, $values := include "symbio.services" . | fromYaml }}
{{- $service := dict "root" $ "name" $name }}
{{- $isFront := eq $name (include "symbio.front" $) }}
{{- $secrets := include "symbio.secrets" $service | fromYaml }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "symbio.metadata" $service | nindent 2 }}
spec:
  {{- if not $values.autoscaling.enabled }}
  replicas: {{ $values.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 25%}
  minReadySeconds: 5 # Coordinators find a new pod before an old one goes.
  selector:
    matchLabels: {{- include "symbio.selector" $service | nindent 6 }}
  template:
    {{- include "symbio.podStart" (list $service $values) | nindent 4 }}
      terminationGracePeriodSeconds: {{ add $.Values.drainSeconds $.Values.graceSeconds 5 }}
      topologySpreadConstraints:
        {{- with $values.topologySpreadConstraints }}
        {{- toYaml . | nindent 8 }}
        {{- else }}
        {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels: {{- include "symbio.selector" $service | nindent 14 }}
        {{- end }}
        {{- end }}
      {{- if $.Values.models.sync.source }}
      initContainers: {{- include "symbio.syncContainers" $ | nindent 8 }}
      {{- end }}
      containers:
        - name: symbio
          image: {{ include "symbio.image" $ | quote }}
          imagePullPolicy: {{ $.Values.image.pullPolicy }}
          command: [{{ eq $name "all-in-one" | ternary "symbio, serve" (print "symbio-" $name) }}]
          args:
            {{- include "symbio.commonArgs" $ | nindent 12 }}
            {{- include (ternary "symbio.frontArgs" "symbio.workerArgs" $isFront) $ | nindent 12 }}
            {{- range $values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          {{- with $values.extraEnv }}
          env: {{- toYaml . | nindent 12 }}
          {{- end }}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: admin, containerPort: 9090}
            {{- if and $isFront $.Values.api.service.httpPort }}
            - {name: http, containerPort: 8080}
            {{- end }}
          startupProbe:
            httpGet: {path: /livez, port: admin}
            periodSeconds: 1
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /livez, port: admin}
            periodSeconds: 10
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: admin}
            periodSeconds: 2
            timeoutSeconds: 2
          resources: {{- toYaml $values.resources | nindent 12 }}
          securityContext: {{- toYaml $.Values.securityContext | nindent 12 }}
          # Whole folders, since the kubelet never updates a file mounted by subPath.
          volumeMounts:
            - {name: models, mountPath: /models, readOnly: true}
            {{- if $isFront }}
            - {name: config, mountPath: /etc/symbio/config, readOnly: true}
            {{- end }}
            {{- range $folder, $_ := $secrets }}
            - {name: {{ $folder }}, mountPath: /etc/symbio/{{ $folder }}, readOnly: true}
            {{- end }}
      volumes:
        - name: models
          {{- include "symbio.modelVolume" $ | nindent 10 }}
        {{- if $isFront }}
        - name: config
          configMap: {name: {{ include "symbio.fullname" $ }}}
        {{- end }}
        {{- range $folder, $secret := $secrets }}
        - name: {{ $folder }}
          secret: {secretName: {{ quote $secret }}}
        {{- end }}
{{- end }}
