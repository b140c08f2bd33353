{{- define "symbio.batchSpec" -}}
{{- $batch := .Values.batch }}
{{- range $key := list "input" "output" }}
{{- $path := required (print "set batch." $key) (get $batch $key) }}
{{- if not (hasKey $batch.volumes (index (splitList "/" $path) 2)) }}
{{- fail (print "batch." $key " is in none of batch.volumes, which are at /mnt/NAME") }}
{{- end }}
{{- end }}
{{- $index := "$(JOB_COMPLETION_INDEX)" -}}
completionMode: Indexed
completions: {{ int $batch.shards }}
backoffLimitPerIndex: {{ int $batch.retries }}
podFailurePolicy:
  rules:
    - action: Ignore
      onPodConditions: [{type: DisruptionTarget, status: "True"}]
    - action: FailJob # Wrong usage.
      onExitCodes: {containerName: symbio, operator: In, values: [2]}
template:
  {{- include "symbio.podStart" (list (dict "root" . "name" "batch") $batch) | nindent 2 }}
    restartPolicy: Never
    terminationGracePeriodSeconds: 1 # It may be killed at any moment.
    {{- if .Values.models.sync.source }}
    initContainers:
      {{- include "symbio.syncContainers" . | fromYamlArray | first | list | toYaml | nindent 6 }}
    {{- end }}
    containers:
      - name: symbio
        image: {{ include "symbio.image" . | quote }}
        imagePullPolicy: {{ .Values.image.pullPolicy }}
        command: [symbio, batch]
        args:
          - {{ quote $batch.input }}
          - {{ printf "--out=%s/part-%s-of-%d.%s" $batch.output $index (int $batch.shards) $batch.format | quote }}
          - --shard={{ $index }}/{{ int $batch.shards }}
          - {{ required "set batch.model" $batch.model | print "--model=/models/" | quote }}
          - --allow-errors
          {{- range $batch.extraArgs }}
          - {{ quote . }}
          {{- end }}
        resources: {{- toYaml $batch.resources | nindent 10 }}
        securityContext: {{- toYaml .Values.securityContext | nindent 10 }}
        volumeMounts:
          - {name: models, mountPath: /models, readOnly: true}
          - {name: tmp, mountPath: /tmp}
          {{- range $name, $_ := $batch.volumes }}
          - {name: mnt-{{ $name }}, mountPath: /mnt/{{ $name }}}
          {{- end }}
    volumes:
      - name: models
        {{- include "symbio.modelVolume" . | nindent 8 }}
      - {name: tmp, emptyDir: {}}
      {{- range $name, $source := $batch.volumes }}
      - name: mnt-{{ $name }}
        {{- toYaml $source | nindent 8 }}
      {{- end }}
{{- end }}

{{- if .Values.batch.enabled }}
{{- $spec := include "symbio.batchSpec" . }}
{{- /* A Job cannot be changed, so each form has its own name, with room for a pod's index. */}}
{{- $form := print $spec .Values.batch.run | sha256sum | trunc 8 }}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ include "symbio.fullname" . | trunc 42 | trimSuffix "-" }}-batch-{{ $form }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "symbio.labels" . | nindent 4 }}
    app.kubernetes.io/component: batch
spec:
  parallelism: {{ int .Values.batch.parallelism }}
  {{- $spec | nindent 2 }}
{{- end }}
