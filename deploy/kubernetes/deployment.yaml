apiVersion: apps/v1
kind: Deployment
metadata:
  name: tamiz
  labels:
    app.kubernetes.io/name: tamiz
spec:
  # No `replicas`: the autoscaler owns it, and each apply would reset it.
  selector:
    matchLabels:
      app.kubernetes.io/name: tamiz
      app.kubernetes.io/component: api
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  template:
    metadata:
      labels:
        app.kubernetes.io/name: tamiz
        app.kubernetes.io/component: api
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8080"
    spec:
      automountServiceAccountToken: false
      # A link to the Service named tamiz would set TAMIZ_PORT=tcp://..., one of our own settings.
      enableServiceLinks: false
      # 5 s of preStop, then up to 120 s to finish the accepted requests.
      terminationGracePeriodSeconds: 130
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: tamiz
              app.kubernetes.io/component: api
      containers:
        - name: tamiz
          image: tamiz:0.2.0
          env:
            - name: TAMIZ_API_KEYS
              valueFrom:
                secretKeyRef:
                  name: tamiz
                  key: api-keys
          ports:
            - name: http
              containerPort: 8080
          resources:
            requests:
              cpu: "1"
              memory: 768Mi
            limits:
              cpu: "2"  # also the number of workers
              memory: 2560Mi  # 400 MB, 900 MB for each worker, /tmp and a margin
          startupProbe:
            httpGet:
              path: /readyz
              port: http
            periodSeconds: 1
            failureThreshold: 60
          livenessProbe:
            httpGet:
              path: /livez
              port: http
            periodSeconds: 10
            timeoutSeconds: 3
          readinessProbe:
            httpGet:
              path: /readyz
              port: http
            periodSeconds: 5
            timeoutSeconds: 2
          lifecycle:
            # SIGTERM closes the port at once, so wait until the Service has stopped sending here.
            preStop:
              exec:
                command: [sleep, "5"]
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: tmp
              mountPath: /tmp
      volumes:
        - name: tmp
          emptyDir:
            medium: Memory
            sizeLimit: 128Mi
