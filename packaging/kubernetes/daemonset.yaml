# One agent a node. Events go to its standard output, and so wherever the cluster's logs go.
apiVersion: v1
kind: Namespace
metadata:
  name: lockblame
  labels:
    # The baseline standard allows neither hostPath volumes nor these capabilities.
    pod-security.kubernetes.io/enforce: privileged
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: lockblame
  namespace: lockblame
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: lockblame
  template:
    metadata:
      labels:
        app.kubernetes.io/name: lockblame
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9464"
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 10
      nodeSelector:
        kubernetes.io/os: linux
      tolerations:
        - operator: Exists
      # On Linux 6.1, `hostPID: true` adds the stacks of tasks that are still blocked.
      containers:
        - name: lockblame
          image: localhost/lockblame:0.1.0  # push it to your registry, and name that here
          args:
            - run
            - --host-root=/host
            - --host-name=$(NODE_NAME)
            - --output=stdout
            - --output=unix-listen  # for `kubectl exec -it POD -- lockblame top`
            - --metrics=:9464
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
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
            # No CPU limit: a task that is throttled while it holds a kernel lock stalls the node.
            requests: {cpu: 20m, memory: 64Mi}
            limits: {memory: 512Mi}
          securityContext:
            runAsUser: 0  # Kubernetes gives capabilities to no other user
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            seccompProfile: {type: RuntimeDefault}
            capabilities:
              drop: [ALL]
              add: [BPF, PERFMON, SYSLOG]
          volumeMounts:
            - {name: socket, mountPath: /run/lockblame}
            - {name: cgroups, mountPath: /host/sys/fs/cgroup, readOnly: true}
            - {name: container-names, mountPath: /host/var/log/containers, readOnly: true}
            # Optional: images, labels, and the names of containers that live under a second.
            - name: containerd-tasks
              mountPath: /host/run/containerd/io.containerd.runtime.v2.task
              readOnly: true
              mountPropagation: HostToContainer  # or dead containers' mounts would be kept
      volumes:
        - name: socket
          emptyDir: {medium: Memory, sizeLimit: 1Mi}
        - name: cgroups
          hostPath: {path: /sys/fs/cgroup, type: Directory}
        - name: container-names
          hostPath: {path: /var/log/containers, type: Directory}
        - name: containerd-tasks
          hostPath: {path: /run/containerd/io.containerd.runtime.v2.task, type: DirectoryOrCreate}
