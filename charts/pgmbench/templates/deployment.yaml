apiVersion: apps/v1
kind: Deployment
metadata:
  name: pgmbench
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "pgmbench.label" . | nindent 4 }}
    app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
spec:
  selector:
    matchLabels: { {{- include "pgmbench.label" . -}} }
  template:
    metadata:
      labels: { {{- include "pgmbench.label" . -}} }
    spec:
      serviceAccountName: pgmbench
      {{- range $field, $value := pick .Values "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
      {{- if $value }}
      {{ $field }}: {{ toJson $value }}
      {{- end }}
      {{- end }}
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: manager
          image: {{ include "pgmbench.image" (list . "pgmbench") }}
          args:
            - --leader-elect
            - --health-probe-bind-address=:8081
            - {{ ternary "--namespace=$(NAMESPACE)" "--metrics-bind-address=:8443" .Values.singleNamespace }}
            {{- range .Values.args }}
            - {{ quote . }}
            {{- end }}
          env:
            - name: TOOLS_IMAGE
              value: {{ include "pgmbench.image" (list . "pgmbench") }}
            - name: TRAINER_IMAGE
              value: {{ include "pgmbench.image" (list . "pgmbench-trainer") }}
            - name: CUDA_TRAINER_IMAGE
              value: {{ include "pgmbench.image" (list . "pgmbench-trainer-cuda") }}
            {{- if .Values.singleNamespace }}
            - {name: NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
            {{- end }}
          ports:
            - {name: health, containerPort: 8081}
            {{- if not .Values.singleNamespace }}
            - {name: metrics, containerPort: 8443}
            {{- end }}
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            periodSeconds: 20
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            periodSeconds: 5
            timeoutSeconds: 5
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
