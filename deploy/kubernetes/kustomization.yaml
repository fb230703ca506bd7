# The service. job.yaml is not listed: create it whenever there is a file to score.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - deployment.yaml
  - service.yaml
  - autoscaler.yaml
  - disruption-budget.yaml
images:
  - name: tamiz
    newName: tamiz  # where you pushed the image
