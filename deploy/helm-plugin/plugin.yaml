# A post-renderer for Helm 4. It needs leasetune on the PATH, which gets any --post-renderer-args after these.
apiVersion: v1
name: leasetune
version: 0.1.0
type: postrenderer/v1
runtime: subprocess
runtimeConfig:
  platformCommand:
    - command: leasetune
      args: [render, --inject]
