# A pod that reports its own waits: `kubectl logs web -c lockblame`.
# Copy the init container and the volumes into your own pod. It needs Kubernetes 1.29, and a
# namespace whose pod security is `privileged`.
apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  containers:
    - name: app
      image: localhost/your-app
  initContainers:
    - name: lockblame
      restartPolicy: Always  # so it starts before the app, and lets a Job end
      image: localhost/lockblame:0.2.0  # push it to your registry, and name that here
      args:
        - run
        - --host-root=/host
        - --host-name=$(NODE_NAME)
        - --pod-uid=$(POD_UID)
        # Holders in other pods are named. If a tenant reads this log:
        # - --hide=holder,instance
      env:
        - name: NODE_NAME
          valueFrom:
            fieldRef:
              fieldPath: spec.nodeName
        - name: POD_UID
          valueFrom:
            fieldRef:
              fieldPath: metadata.uid
      # Requests equal limits, or the pod would lose its Guaranteed class. In any other pod, drop
      # the CPU limit, which slows the start.
      resources:
        requests: {cpu: 200m, memory: 128Mi}
        limits: {cpu: 200m, memory: 128Mi}
      securityContext:
        runAsUser: 0  # Kubernetes gives capabilities to no other user
        runAsNonRoot: false
        seLinuxOptions: {type: spc_t}  # the usual type may not load probes
        allowPrivilegeEscalation: false
        readOnlyRootFilesystem: true
        seccompProfile: {type: RuntimeDefault}
        capabilities:
          drop: [ALL]
          add: [BPF, PERFMON, SYSLOG, IPC_LOCK]
      volumeMounts:
        - {name: cgroups, mountPath: /host/sys/fs/cgroup, readOnly: true}
        # Links whose names are the containers'. The logs that they point to are not mounted.
        - {name: container-names, mountPath: /host/var/log/containers, readOnly: true}
  volumes:
    - name: cgroups
      hostPath: {path: /sys/fs/cgroup, type: Directory}
    - name: container-names
      hostPath: {path: /var/log/containers, type: Directory}
