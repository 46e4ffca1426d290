# Built from deploy/Containerfile and pushed where the cluster can pull it. Required.
image: ""
imagePullSecrets: []

auth:
  # A Secret whose key `tokens` holds bearer tokens, one a line.
  existingSecret: ""
  # Or a token, from which the chart makes that Secret.
  token: ""
  # Or none at all.
  disabled: false

# A Secret of type kubernetes.io/tls. HAProxy then serves TLS.
tlsSecret: ""

# Level files that each replica builds before it is ready.
scenes:
  # Any volume source, such as {persistentVolumeClaim: {claimName: levels}}.
  volume: {}
  # Such as [{frame: unreal, path: keep.glb}].
  files: []

# Any volume source that user 65532 can write to. It keeps the surveys of levels, and the replicas
# may share it.
cacheVolume: {}

# Any of the server's LIMEN_* variables. These limits suit the memory below.
env:
  LIMEN_MAX_MEMORY_BYTES: "2147483648"
  LIMEN_MAX_MESSAGE_BYTES: "134217728"
  LIMEN_MAX_MESSAGE_ROWS: "200000"
  LIMEN_LIMIT: triangles=3000000,rows=500000,cache_bytes=1073741824

resources:
  requests: {cpu: "2", memory: 4Gi}
  limits: {memory: 4Gi}
threads: 2
drainSeconds: 20

# Without the autoscaler.
replicas: 3
autoscaling:
  enabled: true
  minReplicas: 3
  # HAProxy has room for 64.
  maxReplicas: 20
  cpuPercent: 60

service:
  type: ClusterIP
  port: 50051

clusterDomain: cluster.local

proxy:
  image: docker.io/library/haproxy:lts-alpine
  replicas: 2
  resources:
    requests: {cpu: 250m, memory: 256Mi}
    limits: {memory: 512Mi}
