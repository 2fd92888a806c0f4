{{- if .Values.networkPolicy.enabled }}
# The metrics name every tenant's pods, and their port has no authentication. The kubelet's probes
# come from the node, which no policy keeps out.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "lockblame.metadata" (list .) | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "lockblame.selector" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: {{ quote .Values.networkPolicy.scraperNamespace }}}
      ports:
        - {port: {{ .Values.metrics.port }}, protocol: TCP}
{{- end }}
