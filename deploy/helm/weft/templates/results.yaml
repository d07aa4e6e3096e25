{{- $volume := .Values.results.persistence }}
{{- if and $volume.enabled (not $volume.existingClaim) }}
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ include "weft.claimName" . }}
  labels: {{- include "weft.labels" . | nindent 4 }}
  annotations:
    # Results outlive the release.
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteOnce]
  {{- with $volume.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: { storage: {{ $volume.size }} }
{{- end }}
