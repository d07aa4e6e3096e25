{{- define "weft.benchmarkArgs" -}}
{{- $target := .Values.warpConfiguration -}}
- {{ quote $target.operationToBenchmark }}
- {{ required "Set warpConfiguration.s3ServerURL to the S3 hosts, or configFile to a warp YAML file." $target.s3ServerURL | print "--host=" | quote }}
{{- if $target.s3ServerTLSEnabled }}
- --tls
{{- end }}
{{- with $target.s3ServerRegion }}
- {{ print "--region=" . | quote }}
{{- end }}
{{- range $flag, $given := .Values.warpJobArgs }}
{{- range $value := kindIs "slice" $given | ternary $given (list $given) }}
{{- if not (kindIs "invalid" $value) }}
{{- /* Printed plainly, a million would be 1e+06. */}}
- {{ printf "--%s=%s" $flag (kindIs "string" $value | ternary $value (toJson $value)) | quote }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}

{{- define "weft.coordinatorPod" -}}
{{- $name := include "weft.name" . -}}
{{- $upload := .Values.results.upload -}}
metadata:
  labels: {{- include "weft.coordinatorSelector" . | nindent 4 }}
  annotations: {{ toJson .Values.podAnnotations }}
spec:
  {{- include "weft.commonPodSpec" . | nindent 2 }}
  restartPolicy: Never
  terminationGracePeriodSeconds: {{ .Values.job.terminationGracePeriodSeconds }}
  containers:
    - name: coordinator
      {{- include "weft.commonContainer" . | nindent 6 }}
      workingDir: /results
      args:
        {{- if .Values.configFile }}
        - run
        - /config/warp.yml
        {{- else }}
        {{- include "weft.benchmarkArgs" . | nindent 8 }}
        {{- end }}
        - --warp-client={{ include "weft.agentAddresses" . }}
        - --agent-wait={{ .Values.job.agentWait }}
        {{- if .Values.s3.caSecret }}
        - --ca-file=/ca/ca.crt
        {{- end }}
        {{- with $upload.url }}
        - {{ print "--upload=" . | quote }}
        {{- end }}
        {{- with $upload.host }}
        - {{ print "--upload.host=" . | quote }}
        {{- end }}
        {{- range .Values.job.extraArgs }}
        - {{ quote . }}
        {{- end }}
      env:
        {{- include "weft.tokenVariable" . | nindent 8 }}
        {{- with .Values.s3.existingSecret | default (empty .Values.warpConfiguration.s3AccessKey | ternary "" $name) }}
        {{- include "weft.secretVariable" (list "WEFT_ACCESS_KEY" . "accessKey") | nindent 8 }}
        {{- include "weft.secretVariable" (list "WEFT_SECRET_KEY" . "secretKey") | nindent 8 }}
        {{- end }}
        {{- if $upload.host }}
        {{- $secret := required "results.upload.host needs its keys in results.upload.existingSecret." $upload.existingSecret }}
        {{- include "weft.secretVariable" (list "WEFT_UPLOAD_ACCESS_KEY" $secret "accessKey") | nindent 8 }}
        {{- include "weft.secretVariable" (list "WEFT_UPLOAD_SECRET_KEY" $secret "secretKey") | nindent 8 }}
        {{- end }}
        {{- range .Values.job.extraEnv }}
        - {{ toJson . }}
        {{- end }}
      resources: {{ toJson .Values.serverResources }}
      volumeMounts:
        - { name: results, mountPath: /results }
        - { name: tmp, mountPath: /tmp }
        {{- if .Values.configFile }}
        - { name: config, mountPath: /config, readOnly: true }
        {{- end }}
        {{- if .Values.s3.caSecret }}
        - { name: ca, mountPath: /ca, readOnly: true }
        {{- end }}
  volumes:
    - name: results
      {{- if .Values.results.persistence.enabled }}
      persistentVolumeClaim: { claimName: {{ include "weft.claimName" . | quote }} }
      {{- else }}
      emptyDir: {}
      {{- end }}
    - { name: tmp, emptyDir: {} }
    {{- if .Values.configFile }}
    - name: config
      secret: { secretName: {{ quote $name }}, items: [{ key: warp.yml, path: warp.yml }] }
    {{- end }}
    {{- with .Values.s3.caSecret }}
    - name: ca
      secret: { secretName: {{ quote . }}, items: [{ key: ca.crt, path: ca.crt }] }
    {{- end }}
{{- end }}
