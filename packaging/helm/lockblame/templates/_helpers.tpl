{{- define "lockblame.name" -}}
{{- $name := ternary .Release.Name (printf "%s-lockblame" .Release.Name) (contains "lockblame" .Release.Name) -}}
{{- .Values.fullnameOverride | default $name | trunc 53 | trimSuffix "-" -}}
{{- end }}

{{- define "lockblame.selector" -}}
app.kubernetes.io/name: {{ include "lockblame.name" . }}
{{- end }}

{{/* Takes a list: the root, then any further labels. */}}
{{- define "lockblame.metadata" -}}
{{- $root := first . -}}
name: {{ include "lockblame.name" $root }}
namespace: {{ $root.Release.Namespace }}
labels:
  {{- include "lockblame.selector" $root | nindent 2 }}
  {{- range rest . }}{{ with . }}{{ toYaml . | nindent 2 }}{{ end }}{{ end }}
{{- end }}

{{/* The host's folders that hold names. The agent looks for each below /host. */}}
{{- define "lockblame.runtimeFolders" -}}
{{- $roots := dict
  "containerd" (list "/run/containerd" "/var/lib/containerd")
  "k3s" (list "/run/k3s/containerd" "/var/lib/rancher/k3s/agent/containerd")
  "rke2" (list "/run/k3s/containerd" "/var/lib/rancher/rke2/agent/containerd")
  "k0s" (list "/run/k0s/containerd" "/var/lib/k0s/containerd")
  "microk8s" (list "/var/snap/microk8s/common/run/containerd" "/var/snap/microk8s/common/var/lib/containerd") -}}
{{- with get $roots .Values.runtime }}
containerd-tasks: {{ first . }}/io.containerd.runtime.v2.task
{{- if $.Values.owners }}
containerd-labels: {{ last . }}/io.containerd.metadata.v1.bolt
{{- end }}
{{- end }}
{{- if eq .Values.runtime "cri-o" }}
crio-containers: /run/containers/storage/overlay-containers
{{- end }}
{{- end }}

{{/* The program, its buffers and the tables: docs/dev/performance.md has their sizes. */}}
{{- define "lockblame.resources" -}}
{{- $mebibytes := add 96 (div (int .Values.cpusOfLargestNode) 50) -}}
requests: {cpu: 20m, memory: {{ $mebibytes }}Mi}
limits: {memory: {{ add $mebibytes 448 }}Mi}
{{- end }}

{{/* The value of OTEL_RESOURCE_ATTRIBUTES, in which each value is percent-encoded. */}}
{{- define "lockblame.resourceAttributes" -}}
{{- $given := merge (dict "k8s.cluster.name" .Values.clusterName) .Values.otlp.resourceAttributes -}}
k8s.node.name=$(NODE_NAME)
{{- range $name, $value := $given }}{{ with $value }},{{ $name }}={{ urlquery . | replace "+" "%20" }}{{ end }}{{ end }}
{{- end }}
