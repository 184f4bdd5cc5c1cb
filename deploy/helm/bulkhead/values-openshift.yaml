# OpenShift, under its default security context constraint, restricted-v2; see docs/platform-teams/platforms.md.
# `helm install` and Argo CD find OpenShift's API by themselves. A plain `helm template` needs this.
openShift: true
