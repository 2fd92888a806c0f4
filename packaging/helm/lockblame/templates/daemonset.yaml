{{- $folders := include "lockblame.runtimeFolders" . | fromYaml -}}
apiVersion: apps/v1
kind: DaemonSet
metadata:
  {{- include "lockblame.metadata" (list .) | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "lockblame.selector" . | nindent 6 }}
  updateStrategy:
    {{- toYaml .Values.updateStrategy | nindent 4 }}
  template:
    metadata:
      labels:
        {{- include "lockblame.selector" . | nindent 8 }}
        app.kubernetes.io/component: lockblame-agent  # by which `kubectl lockblame` finds it
        {{- with .Values.podLabels }}{{ toYaml . | nindent 8 }}{{ end }}
      annotations:
        # A Prometheus that follows both this and a PodMonitor would count everything twice.
        prometheus.io/scrape: {{ not .Values.podMonitor.enabled | quote }}
        prometheus.io/port: {{ .Values.metrics.port | quote }}
        {{- with .Values.podAnnotations }}{{ toYaml . | nindent 8 }}{{ end }}
    spec:
      serviceAccountName: {{ include "lockblame.name" . }}
      automountServiceAccountToken: {{ .Values.kubernetesEvents.enabled }}
      enableServiceLinks: false
      terminationGracePeriodSeconds: 10
      hostPID: {{ .Values.hostPID }}
      {{- range $key := list "priorityClassName" "imagePullSecrets" "nodeSelector" "tolerations" "affinity" }}
      {{- with get $.Values $key }}{{ toYaml (dict $key .) | nindent 6 }}{{ end }}
      {{- end }}
      {{- if not .Values.affinity }}
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - {key: kubernetes.io/arch, operator: In, values: [amd64, arm64]}
                  - {key: eks.amazonaws.com/compute-type, operator: NotIn, values: [fargate]}
                  - {key: type, operator: NotIn, values: [virtual-kubelet]}
      {{- end }}
      containers:
        - name: lockblame
          image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - run
            - --host-root=/host
            - --host-name=$(NODE_NAME)
            - {{ printf "--metrics=%s:%d" .Values.metrics.address (int .Values.metrics.port) | quote }}
            {{- range .Values.outputs }}
            - {{ printf "--output=%s" . | quote }}
            {{- end }}
            {{- with .Values.otlp.endpoint }}
            - {{ printf "--output=otlp:%s" . | quote }}
            {{- end }}
            {{- if .Values.kubernetesEvents.enabled }}
            - --output=kubernetes,names={{ ternary "all" "namespace" .Values.kubernetesEvents.nameOtherNamespaces }}
            {{- end }}
            {{- range $name, $value := merge (dict) .Values.filters .Values.options }}
            {{- range ternary $value (list $value) (kindIs "slice" $value) }}
            - {{ printf "--%s=%s" $name (ternary (toString .) (toJson .) (kindIs "string" .)) | quote }}
            {{- end }}
            {{- end }}
          env:
            - name: NODE_NAME
              valueFrom:
                fieldRef:
                  fieldPath: spec.nodeName
            - name: OTEL_RESOURCE_ATTRIBUTES
              value: {{ include "lockblame.resourceAttributes" . | quote }}
            {{- with .Values.extraEnv }}{{ toYaml . | nindent 12 }}{{ end }}
          {{- with .Values.otlp.variablesSecret }}
          envFrom:
            - secretRef: {name: {{ quote . }}}
          {{- end }}
          ports:
            - name: metrics
              containerPort: {{ .Values.metrics.port }}
          readinessProbe:
            httpGet: {path: /readyz, port: metrics}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 20
            timeoutSeconds: 10
            failureThreshold: 6
          resources:
            {{- if .Values.resources }}{{ toYaml .Values.resources | nindent 12 }}
            {{- else }}{{ include "lockblame.resources" . | nindent 12 }}{{ end }}
          securityContext:
            runAsUser: 0  # Kubernetes gives capabilities to no other user
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            {{- range $key := list "seccompProfile" "seLinuxOptions" "appArmorProfile" }}
            {{- with get $.Values $key }}{{ toYaml (dict $key .) | nindent 12 }}{{ end }}
            {{- end }}
            capabilities:
              drop: [ALL]
              add: [{{ concat (list "BPF" "PERFMON" "SYSLOG" "IPC_LOCK") .Values.extraCapabilities | join ", " }}]
          volumeMounts:
            - {name: socket, mountPath: /run/lockblame}
            - {name: scratch, mountPath: /tmp}  # for the reports that `kubectl lockblame` makes here
            - {name: cgroups, mountPath: /host/sys/fs/cgroup, readOnly: true}
            - {name: container-names, mountPath: /host/var/log/containers, readOnly: true}
            {{- range $name, $folder := $folders }}
            - name: {{ $name }}
              mountPath: /host{{ $folder }}
              readOnly: true
              {{- if ne $name "containerd-labels" }}
              mountPropagation: {{ $.Values.mountPropagation }}
              {{- end }}
            {{- end }}
            {{- with .Values.extraVolumeMounts }}{{ toYaml . | nindent 12 }}{{ end }}
      volumes:
        - name: socket
          emptyDir: {medium: Memory, sizeLimit: 1Mi}
        - name: scratch
          emptyDir: {medium: Memory, sizeLimit: 256Mi}
        - name: cgroups
          hostPath: {path: /sys/fs/cgroup, type: Directory}
        - name: container-names
          hostPath: {path: /var/log/containers, type: Directory}
        {{- range $name, $folder := $folders }}
        - name: {{ $name }}
          hostPath: {path: {{ $folder }}, type: DirectoryOrCreate}
        {{- end }}
        {{- with .Values.extraVolumes }}{{ toYaml . | nindent 8 }}{{ end }}
