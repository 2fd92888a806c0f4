# Unless it is to write Events, the agent never calls the API and gets no token for this account.
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "lockblame.metadata" (list .) | nindent 2 }}
automountServiceAccountToken: false
{{- if .Values.kubernetesEvents.enabled }}
{{- $name := printf "%s-%s-events" .Release.Namespace (include "lockblame.name" .) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: {{ $name }}}
rules:
  - {apiGroups: [""], resources: [events], verbs: [create, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: {{ $name }}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ include "lockblame.name" . }}, namespace: {{ .Release.Namespace }}}
{{- end }}
{{- if .Values.openShift }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- include "lockblame.metadata" (list .) | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: system:openshift:scc:privileged
subjects:
  - {kind: ServiceAccount, name: {{ include "lockblame.name" . }}, namespace: {{ .Release.Namespace }}}
{{- end }}
{{- if .Values.priorityQuota }}
---
apiVersion: v1
kind: ResourceQuota
metadata:
  {{- include "lockblame.metadata" (list .) | nindent 2 }}
spec:
  hard: {pods: "15000"}
  scopeSelector:
    matchExpressions:
      - {scopeName: PriorityClass, operator: In, values: [{{ .Values.priorityClassName }}]}
{{- end }}
