{{- $data := include "leasetune.policy" . | fromJson }}
{{- if $data }}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "leasetune.namespaced" (list "leasetune-policy" .) | nindent 2 }}
  # The policy is the user's, so it outlasts values that no longer give one.
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false
data:
  {{- range $key, $value := $data }}
  {{ quote $key }}: {{ toJson $value }}
  {{- end }}
{{- end }}
