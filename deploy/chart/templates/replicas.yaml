{{- $name := include "limen.name" . }}
{{- $labels := include "limen.labels" (list . "replica") }}
{{- $auth := .Values.auth }}
{{- if ne 1 (len (compact (list $auth.existingSecret $auth.token $auth.disabled))) }}
{{- fail "set one of auth.existingSecret, auth.token and auth.disabled" }}
{{- end }}
{{- if and .Values.scenes.files (not .Values.scenes.volume) }}
{{- fail "scenes.files needs scenes.volume" }}
{{- end }}
{{- if $auth.token }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  labels: {{- $labels | nindent 4 }}
data:
  tokens: {{ $auth.token | toString | b64enc | quote }}
---
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}-replicas
  labels: {{- $labels | nindent 4 }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ .Values.replicas }}
  {{- end }}
  strategy:
    rollingUpdate: {maxUnavailable: 0}
  selector:
    matchLabels: {{- $labels | nindent 6 }}
  template:
    metadata:
      labels: {{- $labels | nindent 8 }}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "50051"
        {{- if $auth.token }}
        # Tokens are read at start, so a new one needs new pods.
        checksum/token: {{ $auth.token | toString | sha256sum | quote }}
        {{- end }}
    spec:
      {{- include "limen.pod" (list . "replica") | nindent 6 }}
      containers:
        - name: limen
          image: {{ required "set image to one built from deploy/Containerfile" .Values.image | quote }}
          {{- include "limen.container" . | nindent 10 }}
          args:
            - --threads={{ .Values.threads }}
            - --drain-timeout={{ .Values.drainSeconds }}
            {{- if not $auth.disabled }}
            - --token-file=/secret/tokens
            {{- end }}
            {{- if .Values.cacheVolume }}
            - --cache-dir=/cache
            {{- end }}
            {{- range .Values.scenes.files }}
            - {{ printf "--scene=%s=/scenes/%s" .frame .path | quote }}
            {{- end }}
          env:
            {{- range $variable, $value := .Values.env }}
            {{- /* Helm would write a large number as 1e+06. */}}
            - name: {{ $variable | quote }}
              value: {{ kindIs "string" $value | ternary $value (toJson $value) | quote }}
            {{- end }}
          # The port opens once the scenes are built.
          startupProbe:
            grpc: {port: 50051}
            periodSeconds: 2
            failureThreshold: 150
          readinessProbe:
            grpc: {port: 50051}
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            grpc: {port: 50051}
            timeoutSeconds: 5
            failureThreshold: 6
          resources: {{ toJson .Values.resources }}
          volumeMounts:
            {{- if not $auth.disabled }}
            - {name: secret, mountPath: /secret, readOnly: true}
            {{- end }}
            {{- if .Values.scenes.volume }}
            - {name: scenes, mountPath: /scenes, readOnly: true}
            {{- end }}
            {{- if .Values.cacheVolume }}
            - {name: cache, mountPath: /cache}
            {{- end }}
      volumes:
        {{- if not $auth.disabled }}
        - name: secret
          secret: {secretName: {{ $auth.existingSecret | default $name | quote }}}
        {{- end }}
        {{- with .Values.scenes.volume }}
        - {{ merge (dict "name" "scenes") . | toJson }}
        {{- end }}
        {{- with .Values.cacheVolume }}
        - {{ merge (dict "name" "cache") . | toJson }}
        {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}-replicas
  labels: {{- $labels | nindent 4 }}
spec:
  clusterIP: None
  selector: {{- $labels | nindent 4 }}
  ports:
    - {name: limen, port: 50051}
