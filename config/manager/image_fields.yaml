# Lets an overlay's `images` reach the trainers' images too, which the operator gets in variables.
images:
  - {kind: Deployment, path: "spec/template/spec/containers[]/env[]/value"}
