# Scores one file on the volume claim tamiz-data. Set the image and the two file names.
apiVersion: batch/v1
kind: Job
metadata:
  name: tamiz-score
  labels:
    app.kubernetes.io/name: tamiz
spec:
  backoffLimit: 2
  ttlSecondsAfterFinished: 86400
  podFailurePolicy:
    rules:
      # A pod lost to a drained node is started again, and does not count as a try.
      - action: Ignore
        onPodConditions:
          - type: DisruptionTarget
            status: "True"
      # Bad input (1), bad options (2) and some failed rows (3) would only happen again.
      - action: FailJob
        onExitCodes:
          operator: In
          values: [1, 2, 3]
  template:
    metadata:
      labels:
        app.kubernetes.io/name: tamiz
        app.kubernetes.io/component: batch
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: tamiz
          image: tamiz:0.2.0
          args: [score, tweets.jsonl, -o, scores.jsonl]
          resources:
            requests:
              cpu: "2"
              memory: 1Gi
            limits:
              cpu: "2"
              memory: 2Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: data
              mountPath: /data
            - name: tmp
              mountPath: /tmp
      volumes:
        - name: data
          persistentVolumeClaim:
            claimName: tamiz-data
        - name: tmp
          emptyDir: {}
