{{- $existing := lookup "batch/v1" "Job" .Release.Namespace (include "weft.jobName" .) }}
{{- if or .Release.IsInstall .Values.job.restartOnUpgrade $existing }}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ include "weft.jobName" . }}
  labels: {{- include "weft.labels" . | nindent 4 }}
spec:
  # A failed threshold or a partial run is a result, and is not tried again.
  backoffLimit: 0
  {{- if $existing }}
  {{- /* A Job's pod cannot be changed. */}}
  template: {{ toJson $existing.spec.template }}
  {{- else }}
  template: {{- include "weft.coordinatorPod" . | nindent 4 }}
  {{- end }}
{{- end }}
