# docs/deployment.md is the manual. Every Secret and claim named here must exist already.

nameOverride: ""
fullnameOverride: ""

image:
  repository: symbio
  tag: "" # The chart's appVersion.
  digest: "" # Outranks the tag.
  pullPolicy: IfNotPresent
imagePullSecrets: []

serviceAccount:
  create: true
  name: ""
  annotations: {}

# fleet: the five services. all-in-one: `symbio serve`, with the values under allInOne.
mode: fleet

# The public API.
api:
  tokenSecret: symbio-tokens # Its key `tokens` has a bearer token on each line.
  tlsSecret: symbio-api-tls # tls.crt and tls.key. Empty: plain text.
  requireClientCertificate: false # One that the ca.crt of tlsSecret has signed.
  allowUnauthenticated: false # Needed to do without both tokens and client certificates.
  maxConnectionAgeSeconds: 120 # Callers then connect again, and so spread over new pods.
  service:
    type: ClusterIP
    port: 50051 # gRPC.
    httpPort: 8080 # HTTP and the web page, with the same tokens and certificates. 0: none.
    annotations: {}

# Calls from the coordinator to the workers.
internal:
  # Mutual TLS: tls.crt, tls.key and ca.crt. The certificate serves for both ends, and names
  # FULLNAME-WORKER.NAMESPACE.svc for each of the four workers.
  tlsSecret: symbio-internal-tls
  allowUnauthenticated: false # Needed to do without it, as under a service mesh.

ingress:
  enabled: false
  className: ""
  host: ""
  tlsSecret: ""
  port: grpc # Or http.
  annotations: {} # Most controllers must be told here that the backend speaks gRPC or HTTPS.

# The folder of NAME/VERSION/ comes from the first that is set of sync.source, volume and
# existingClaim.
models:
  existingClaim: symbio-models # Pods on several nodes must be able to read it.
  volume: {} # Any volume source, such as {csi: ...}.
  sync: # Keeps a copy of a bucket in each pod.
    source: "" # An rclone path, such as ":s3,env_auth:BUCKET/models".
    envSecret: "" # Its keys become rclone's variables.
    intervalSeconds: 30
    sizeLimit: 4Gi
    image: rclone/rclone:1.73.3
    resources:
      requests: {cpu: 10m, memory: 64Mi}
      limits: {memory: 256Mi}
    egress: # What the NetworkPolicies let it reach.
      - ports: [{port: 443, protocol: TCP}]
  # Versions and aliases, by model. A change restarts no pod.
  #   birds: {version: 3, aliases: {stable: 3, canary: 4}}
  pins: {}

listenHost: 0.0.0.0 # "[::]" on an IPv6 cluster.
logLevel: info
drainSeconds: 5 # After SIGTERM, while Services and DNS drop the pod.
graceSeconds: 20 # Then, for the calls in flight.
tracing:
  endpoint: "" # OTLP/gRPC, as in http://collector:4317. Allow it in networkPolicy.extraEgress.
  share: 0.01

# For every service. Each may set any of these again under its own name: maps are merged, and
# lists are replaced.
defaults:
  replicas: 2 # Without autoscaling.
  autoscaling:
    enabled: true
    minReplicas: 2
    maxReplicas: 10
    cpuPercent: 80 # Of the request.
  disruptionBudget:
    enabled: true
    maxUnavailable: 1
  resources:
    requests: {memory: 128Mi}
    limits: {cpu: 2, memory: 1Gi} # The number of threads follows the limit on CPU.
  extraArgs: []
  extraEnv: []
  podAnnotations: {}
  podLabels: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  topologySpreadConstraints: [] # Empty: spread over nodes and zones where possible.
  priorityClassName: ""

# A request for CPU is what about 100 images a second cost, as measured in docs/performance.md.
# The services that decode have room in their limits for very large photos.
coordinator:
  resources:
    requests: {cpu: 300m, memory: 256Mi}
    limits: {memory: 2Gi}
detector:
  resources:
    requests: {cpu: 250m}
segmenter:
  resources:
    requests: {cpu: 400m}
encoder:
  resources:
    requests: {cpu: 400m}
classifier:
  resources:
    requests: {cpu: 100m}
allInOne:
  resources:
    requests: {cpu: 1, memory: 384Mi}
    limits: {memory: 2Gi}

# An Indexed Job of `symbio batch`. Its pods load the model themselves, and leave the API alone.
batch:
  enabled: false
  volumes: {} # Volume sources by name. Each is mounted at /mnt/NAME.
  input: "" # As in /mnt/data/photos.
  output: "" # A folder, which gets part-I-of-N.FORMAT.
  format: parquet # Or csv, or jsonl.
  model: "" # NAME/VERSION in the folder of models, so that every shard has the same one.
  shards: 8
  parallelism: 8
  retries: 6 # For each shard. An eviction is not counted.
  run: "" # Any change here starts the Job again, as for new photos.
  resources:
    requests: {cpu: 2, memory: 512Mi}
    limits: {cpu: 2, memory: 2Gi}
  extraArgs: []
  podAnnotations: {}
  podLabels: {}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  priorityClassName: ""

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}

networkPolicy:
  enabled: true
  # Peers that may call the API, and peers that may read metrics. An empty list admits nobody.
  apiFrom: [{podSelector: {}}] # The release's namespace.
  metricsFrom: [{podSelector: {}}]
  extraEgress: [] # Rules beyond DNS, the workers and models.sync.egress.

monitoring:
  serviceMonitor: # This and the rules need the Prometheus Operator.
    enabled: false
    interval: 15s
    labels: {}
  rules:
    enabled: false
    labels: {}
  dashboard: # A ConfigMap for Grafana's sidecar.
    enabled: false
    labels: {grafana_dashboard: "1"}
