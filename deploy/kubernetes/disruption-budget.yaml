apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: tamiz
  labels:
    app.kubernetes.io/name: tamiz
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: tamiz
      app.kubernetes.io/component: api
