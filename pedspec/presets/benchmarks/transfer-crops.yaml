# A small detector that has never seen a real pixel, scored on photographs of streets.
benchmark: 1
name: Synthetic frames alone, scored on real streets
notes:
  - YOLO11n from random weights. The test set is whatever COCO folder STREET_CROPS names, and is never trained on.

data:
  extends: ../specs/transfer.yaml
  sources:
    crops: {format: coco, path: "${STREET_CROPS}"}

detector:
  backend: yolo
  model: yolo11n
  size: 256
  epochs: 12
  batch: 16
  accumulate: 1
  optimizer: adamw
  lr: 0.002
  warmup_epochs: 1
  augment: ultralytics

rows:
  synthetic: {title: "2,000 synthetic frames"}

tests:
  crops: {title: real street crops, mix: {crops: all}}
