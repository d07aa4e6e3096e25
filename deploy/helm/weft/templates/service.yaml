apiVersion: v1
kind: Service
metadata:
  name: {{ include "weft.name" . }}
  labels: {{- include "weft.labels" . | nindent 4 }}
spec:
  clusterIP: None
  # A pod keeps its name while it is too busy for a probe, so that the coordinator can reconnect.
  publishNotReadyAddresses: true
  selector: {{- include "weft.agentSelector" . | nindent 4 }}
  ports:
    - { name: agent, port: {{ .Values.service.port }}, targetPort: agent }
    - { name: health, port: {{ .Values.service.healthPort }}, targetPort: health }
