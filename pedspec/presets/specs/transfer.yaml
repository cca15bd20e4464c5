# Serves a checkout. In a wheel, the build puts the spec itself here.
extends: ../../../specs/transfer.yaml
