image:
  repository: localhost/lockblame  # push the image to your registry, and name that here
  tag: ""  # the chart's version
  pullPolicy: IfNotPresent
imagePullSecrets: []
fullnameOverride: ""

# Where the nodes keep containers' names: containerd, k3s, rke2, k0s, microk8s or cri-o. With none,
# only the kubelet's links are read, which give no images, labels or owners.
runtime: containerd
# Mounts containerd's database, read-only, for pods' labels and owners.
owners: true
# k3d and hosts without systemd need None. The agent then keeps dead containers' mounts.
mountPropagation: HostToContainer
# Only the names of functions in --user-stacks need this. The agent sees every task without it.
hostPID: false

# The sinks, as for --output. Standard output goes wherever the cluster's logs go. `kubectl lockblame`
# reads it too, and needs the socket for --top.
outputs: [stdout, unix-listen]
otlp:
  endpoint: ""  # such as http://collector.monitoring:4318
  # A Secret whose keys are variables, such as OTEL_EXPORTER_OTLP_HEADERS.
  variablesSecret: ""
  resourceAttributes: {}  # such as {deployment.environment.name: production}
# It becomes k8s.cluster.name in OpenTelemetry, and the label `cluster` of the PodMonitor's metrics.
clusterName: ""

# Puts each incident on the pod that is held up, for `kubectl describe pod` and `kubectl get events`.
# The agents then have the right to create and patch Events in every namespace, and no other.
kubernetesEvents:
  enabled: false
  # Tenants read their own Events. Unless this is true, a workload outside the pod's namespace is
  # not named in them.
  nameOtherNamespaces: false

# Which waiters to report. Each is a list of globs, such as `exclude-namespace: [kube-system]`.
filters: {}
# Any other option of `lockblame run`, such as `interval: 30s` or `label: [app]`.
options: {}
extraEnv: []
extraVolumes: []
extraVolumeMounts: []

metrics:
  address: ""  # "[::]" in an IPv6-only cluster
  port: 9464
# The metrics name every tenant's pods, so only pods in this namespace may read them.
networkPolicy:
  enabled: true
  scraperNamespace: monitoring
# These two need the Prometheus Operator, which often chooses them by a label, such as `release`.
podMonitor:
  enabled: false
  labels: {}
  interval: 30s
prometheusRule:
  enabled: false
  labels: {}
  runbookUrl: ""  # where you have put runbook.md; by default, alerts link to the package's file
# A ConfigMap for the sidecar that loads Grafana's dashboards.
dashboard:
  enabled: false
  labels: {grafana_dashboard: "1"}

# The probes' tables grow with the CPUs that could be plugged in, and
# the memory that is asked for follows this figure.
cpusOfLargestNode: 512
# Replaces the requests and the limit. Give no CPU limit: a task that is throttled while it holds a
# kernel lock stalls the node.
resources: {}

# Otherwise the agent is among the first to be killed when memory runs out.
priorityClassName: system-node-critical
# GKE allows that class outside kube-system only with a quota for it.
priorityQuota: false

# SELinux's usual type for containers may not load probes. Other hosts ignore this.
seLinuxOptions: {type: spc_t}
seccompProfile: {type: RuntimeDefault}
appArmorProfile: {}  # the runtime's default; from Kubernetes 1.30, such as {type: Unconfined}
# SYS_PTRACE, with hostPID, names the functions of --user-stacks. On a node with AppArmor, such as
# Ubuntu, the host's services and privileged pods also need the appArmorProfile Unconfined.
extraCapabilities: []
# Lets the pods use OpenShift's privileged security context constraints.
openShift: false

podLabels: {}
podAnnotations: {}
nodeSelector: {kubernetes.io/os: linux}
tolerations: [{operator: Exists}]
affinity: {}  # by default, nodes that have a kernel of their own and a processor that is supported
updateStrategy:
  rollingUpdate: {maxUnavailable: 10%}
