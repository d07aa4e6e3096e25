apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ include "weft.agentsName" . }}
  labels: {{- include "weft.labels" . | nindent 4 }}
spec:
  serviceName: {{ include "weft.name" . }}
  replicas: {{ .Values.replicaCount }}
  podManagementPolicy: Parallel
  selector:
    matchLabels: {{- include "weft.agentSelector" . | nindent 6 }}
  template: {{- include "weft.agentPod" . | nindent 4 }}
