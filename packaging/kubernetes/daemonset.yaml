# One agent a node. Push the image to your registry, and name that below.
# `./dev generate` makes this file from the Helm chart.
apiVersion: v1
kind: Namespace
metadata:
  name: lockblame
  labels:
    # The baseline standard allows neither hostPath volumes nor these capabilities.
    pod-security.kubernetes.io/enforce: privileged
    pod-security.kubernetes.io/warn: privileged
    pod-security.kubernetes.io/audit: privileged
---
# The metrics name every tenant's pods, and their port has no authentication. The kubelet's probes
# come from the node, which no policy keeps out.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: lockblame
  namespace: lockblame
  labels:
    app.kubernetes.io/name: lockblame
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: lockblame
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: "monitoring"}
      ports:
        - {port: 9464, protocol: TCP}
---
# Unless it is to write Events, the agent never calls the API and gets no token for this account.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: lockblame
  namespace: lockblame
  labels:
    app.kubernetes.io/name: lockblame
automountServiceAccountToken: false
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: lockblame
  namespace: lockblame
  labels:
    app.kubernetes.io/name: lockblame
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: lockblame
  updateStrategy:
    rollingUpdate:
      maxUnavailable: 10%
  template:
    metadata:
      labels:
        app.kubernetes.io/name: lockblame
        app.kubernetes.io/component: lockblame-agent  # by which `kubectl lockblame` finds it
      annotations:
        # A Prometheus that follows both this and a PodMonitor would count everything twice.
        prometheus.io/scrape: "true"
        prometheus.io/port: "9464"
    spec:
      serviceAccountName: lockblame
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 10
      hostPID: false
      priorityClassName: system-node-critical
      nodeSelector:
        kubernetes.io/os: linux
      tolerations:
      - operator: Exists
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - {key: kubernetes.io/arch, operator: In, values: [amd64, arm64]}
                  - {key: eks.amazonaws.com/compute-type, operator: NotIn, values: [fargate]}
                  - {key: type, operator: NotIn, values: [virtual-kubelet]}
      containers:
        - name: lockblame
          image: localhost/lockblame:0.2.0
          imagePullPolicy: IfNotPresent
          args:
            - run
            - --host-root=/host
            - --host-name=$(NODE_NAME)
            - "--metrics=:9464"
            - "--output=stdout"
            - "--output=unix-listen"
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
            - name: OTEL_RESOURCE_ATTRIBUTES
              value: "k8s.node.name=$(NODE_NAME)"
          ports:
            - name: metrics
              containerPort: 9464
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 20
            timeoutSeconds: 10
            failureThreshold: 6
          resources:
            requests: {cpu: 20m, memory: 106Mi}
            limits: {memory: 554Mi}
          securityContext:
            runAsUser: 0  # Kubernetes gives capabilities to no other user
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            seccompProfile:
              type: RuntimeDefault
            seLinuxOptions:
              type: spc_t
            capabilities:
              drop: [ALL]
              add: [BPF, PERFMON, SYSLOG, IPC_LOCK]
          volumeMounts:
            - {name: socket, mountPath: /run/lockblame}
            - {name: scratch, mountPath: /tmp}  # for the reports that `kubectl lockblame` makes here
            - {name: cgroups, mountPath: /host/sys/fs/cgroup, readOnly: true}
            - {name: container-names, mountPath: /host/var/log/containers, readOnly: true}
            - name: containerd-labels
              mountPath: /host/var/lib/containerd/io.containerd.metadata.v1.bolt
              readOnly: true
            - name: containerd-tasks
              mountPath: /host/run/containerd/io.containerd.runtime.v2.task
              readOnly: true
              mountPropagation: HostToContainer
      volumes:
        - name: socket
          emptyDir: {medium: Memory, sizeLimit: 1Mi}
        - name: scratch
          emptyDir: {medium: Memory, sizeLimit: 256Mi}
        - name: cgroups
          hostPath: {path: /sys/fs/cgroup, type: Directory}
        - name: container-names
          hostPath: {path: /var/log/containers, type: Directory}
        - name: containerd-labels
          hostPath: {path: /var/lib/containerd/io.containerd.metadata.v1.bolt, type: DirectoryOrCreate}
        - name: containerd-tasks
          hostPath: {path: /run/containerd/io.containerd.runtime.v2.task, type: DirectoryOrCreate}
