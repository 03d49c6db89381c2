# What the operator itself may do. role.yaml is generated from the markers in controllers/.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - role.yaml
  - account.yaml
  - leader_election.yaml
