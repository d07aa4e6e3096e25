{{/* Short enough for the longest suffix to fit a StatefulSet's 52 characters. */}}
{{- define "weft.name" -}}
{{- $chart := .Values.nameOverride | default .Chart.Name -}}
{{- $name := contains $chart .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name $chart) -}}
{{- .Values.fullnameOverride | default $name | trunc 38 | trimSuffix "-" -}}
{{- end }}

{{- define "weft.selector" -}}
app.kubernetes.io/name: {{ .Values.nameOverride | default .Chart.Name | quote }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "weft.agentSelector" -}}
{{ include "weft.selector" . }}
app.kubernetes.io/component: agent
{{- end }}

{{- define "weft.coordinatorSelector" -}}
{{ include "weft.selector" . }}
app.kubernetes.io/component: coordinator
{{- end }}

{{- define "weft.labels" -}}
{{ include "weft.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "weft.serviceAccount" -}}
{{ .Values.serviceAccount.name | default (.Values.serviceAccount.create | ternary (include "weft.name" .) "default") }}
{{- end }}

{{- define "weft.jobName" -}}
{{ include "weft.name" . }}-coordinator{{ if .Values.job.restartOnUpgrade }}-{{ .Release.Revision }}{{ end }}
{{- end }}

{{- define "weft.claimName" -}}
{{ .Values.results.persistence.existingClaim | default (printf "%s-results" (include "weft.name" .)) }}
{{- end }}

{{/* The chart's own token in base64: the one in the cluster, or a new one that every template of this render shares. */}}
{{- define "weft.token" -}}
{{- if not .Values.token.rendered -}}
{{- $secret := lookup "v1" "Secret" .Release.Namespace (include "weft.name" .) -}}
{{- $_ := set .Values.token "rendered" (dig "data" "token" (randAlphaNum 64 | b64enc) $secret) -}}
{{- end -}}
{{- .Values.token.rendered -}}
{{- end }}

{{/*
Changed agents get a new name. A rolling update would let the new coordinator start on old pods, and then replace them
in the middle of its run.
*/}}
{{- define "weft.agentsName" -}}
{{- $token := .Values.token.existingSecret | default (include "weft.token" .) -}}
{{ include "weft.name" . }}-agent-{{ print (include "weft.agentPod" .) $token | sha256sum | trunc 6 }}
{{- end }}

{{/* The value of --warp-client. */}}
{{- define "weft.agentAddresses" -}}
{{- $last := sub (int .Values.replicaCount) 1 -}}
{{ printf "%s-{0...%d}.%s:%d" (include "weft.agentsName" .) $last (include "weft.name" .) (int .Values.service.port) }}
{{- end }}

{{/* Takes the variable's name, the Secret and its key. */}}
{{- define "weft.secretVariable" -}}
- name: {{ index . 0 }}
  valueFrom:
    secretKeyRef: { name: {{ index . 1 | quote }}, key: {{ index . 2 }} }
{{- end }}

{{- define "weft.tokenVariable" -}}
{{ include "weft.secretVariable" (list "WEFT_TOKEN" (.Values.token.existingSecret | default (include "weft.name" .)) "token") }}
{{- end }}

{{- define "weft.commonPodSpec" -}}
serviceAccountName: {{ include "weft.serviceAccount" . }}
automountServiceAccountToken: false
enableServiceLinks: false
securityContext: {{ toJson .Values.podSecurityContext }}
{{- range $key := list "imagePullSecrets" "nodeSelector" "tolerations" "affinity" }}
{{- with get $.Values $key }}
{{ $key }}: {{ toJson . }}
{{- end }}
{{- end }}
{{- end }}

{{- define "weft.commonContainer" -}}
image: {{ printf "%s:%v" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
command: [weft]
securityContext: {{ toJson .Values.securityContext }}
terminationMessagePolicy: FallbackToLogsOnError
{{- end }}
