{{- $policy := .Values.networkPolicy }}
{{- if $policy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "weft.name" . }}
  labels: {{- include "weft.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "weft.selector" . | nindent 6 }}
  policyTypes: [Ingress{{ if $policy.egress }}, Egress{{ end }}]
  ingress:
    - ports: [{ port: {{ .Values.service.port }} }]
      from:
        - podSelector:
            matchLabels: {{- include "weft.coordinatorSelector" . | nindent 14 }}
        {{- range $policy.coordinatorsFrom }}
        - {{ toJson . }}
        {{- end }}
    {{- with $policy.metricsFrom }}
    - ports: [{ port: {{ $.Values.service.healthPort }} }]
      from: {{ toJson . }}
    {{- end }}
  {{- if $policy.egress }}
  egress:
    - ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
    - ports: [{ port: {{ .Values.service.port }} }]
      to:
        - podSelector:
            matchLabels: {{- include "weft.agentSelector" . | nindent 14 }}
    {{- range $policy.egress }}
    - {{ toJson . }}
    {{- end }}
  {{- end }}
{{- end }}
