{{/* The data of the cluster's policy, as a JSON object of strings. It is empty if the chart writes no policy. */}}
{{- define "leasetune.policy" -}}
{{- $data := dict }}
{{- range $key, $value := .Values.policy }}
{{- if kindIs "string" $value }}
{{- $_ := set $data $key $value }}
{{- else if and (eq $key "namespaces") (kindIs "slice" $value) }}
{{- $_ := set $data $key (join ", " $value) }}
{{- else if not (kindIs "invalid" $value) }}
{{- $_ := set $data $key (toYaml $value) }}
{{- end }}
{{- end }}
{{- /*
A policy that this release wrote stays a part of it, with the data that it has now, once the values give none.
Otherwise Helm 3 could not roll back, since it refuses to take over an object that the current revision lacks.
*/}}
{{- if and (not $data) .Release.IsUpgrade }}
{{- $stored := lookup "v1" "ConfigMap" .Release.Namespace "leasetune-policy" }}
{{- $manager := dig "metadata" "labels" "app.kubernetes.io/managed-by" "" $stored }}
{{- $release := dig "metadata" "annotations" "meta.helm.sh/release-name" "" $stored }}
{{- if and (eq $manager "Helm") (eq $release .Release.Name) }}
{{- $data = default dict $stored.data }}
{{- end }}
{{- end }}
{{- toJson $data }}
{{- end }}

{{/* This is empty unless the component all-namespaces is on, by its own switch or by the policy's key namespaces. */}}
{{- define "leasetune.seesAllNamespaces" -}}
{{- if or (.Values.allNamespaces).enabled (include "leasetune.policy" . | fromJson).namespaces }}true{{ end }}
{{- end }}
