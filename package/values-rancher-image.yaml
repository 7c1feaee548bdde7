# Helm values for Rancher's chart: Rancher runs the image from Dockerfile.rancher.
# "helm show values" tells whether your chart has these keys or image.repository and image.tag.
rancherImage: registry.example.com/rancher/rancher
rancherImageTag: harvester
