apiVersion: apps/v1
kind: Deployment
metadata:
  name: pgmbench
  labels:
    app.kubernetes.io/version: 0.2.0
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: pgmbench
  template:
    metadata:
      labels:
        app.kubernetes.io/name: pgmbench
    spec:
      serviceAccountName: pgmbench
      nodeSelector: {kubernetes.io/os: linux, kubernetes.io/arch: amd64}
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: manager
          image: localhost/pgmbench:0.2.0
          args: [--leader-elect, "--health-probe-bind-address=:8081"]
          env:
            - name: TOOLS_IMAGE
              value: localhost/pgmbench:0.2.0
            - name: TRAINER_IMAGE
              value: localhost/pgmbench-trainer:0.2.0
            - name: CUDA_TRAINER_IMAGE
              value: localhost/pgmbench-trainer-cuda:0.2.0
          ports:
            - {name: health, containerPort: 8081}
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            periodSeconds: 20
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: health}
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: {cpu: 50m, memory: 128Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
