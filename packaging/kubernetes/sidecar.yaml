# A pod that reports its own waits: `kubectl logs web -c lockblame`.
# Copy the second container and the volumes into your own pod.
apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  containers:
    - name: app
      image: localhost/your-app
    - name: lockblame
      image: localhost/lockblame:0.1.0  # push it to your registry, and name that here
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
      resources:
        # No CPU limit: a task that is throttled while it holds a kernel lock stalls the node.
        requests: {cpu: 10m, memory: 64Mi}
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
        - {name: cgroups, mountPath: /host/sys/fs/cgroup, readOnly: true}
        # Links whose names are the containers'. The logs that they point to are not mounted.
        - {name: container-names, mountPath: /host/var/log/containers, readOnly: true}
  volumes:
    - name: cgroups
      hostPath: {path: /sys/fs/cgroup, type: Directory}
    - name: container-names
      hostPath: {path: /var/log/containers, type: Directory}
