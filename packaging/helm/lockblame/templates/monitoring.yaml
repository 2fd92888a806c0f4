{{- if .Values.podMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- include "lockblame.metadata" (list . .Values.podMonitor.labels) | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "lockblame.selector" . | nindent 6 }}
  podMetricsEndpoints:
    - port: metrics
      interval: {{ .Values.podMonitor.interval }}
      # So that alerts and panels name the node, and not the pod's address.
      relabelings:
        - {action: replace, sourceLabels: [__meta_kubernetes_pod_node_name], targetLabel: instance}
        {{- with .Values.clusterName }}
        - {action: replace, replacement: {{ quote . }}, targetLabel: cluster}
        {{- end }}
{{- end }}
{{- if .Values.prometheusRule.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "lockblame.metadata" (list . .Values.prometheusRule.labels) | nindent 2 }}
spec:
  {{- $packaged := "file:///usr/share/doc/lockblame/runbook.md" }}
  {{- .Files.Get "files/alerts.yaml" | replace $packaged (.Values.prometheusRule.runbookUrl | default $packaged) | nindent 2 }}
{{- end }}
{{- if .Values.dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "lockblame.metadata" (list . .Values.dashboard.labels) | nindent 2 }}
data:
  lockblame.json: {{ .Files.Get "files/dashboard.json" | quote }}
{{- end }}
