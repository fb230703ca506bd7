apiVersion: v1
kind: Service
metadata:
  name: tamiz
  labels:
    app.kubernetes.io/name: tamiz
spec:
  selector:
    app.kubernetes.io/name: tamiz
    app.kubernetes.io/component: api
  ports:
    - name: http
      port: 80
      targetPort: http
