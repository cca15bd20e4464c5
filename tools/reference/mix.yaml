# Synthetic frames among real ones. It needs the samples.
pedspec: 1
extends: synthetic.yaml
sources:
  kitti: {format: kitti, path: "${PEDSPEC_SAMPLES}/kitti"}
splits:
  train: {mix: {synthetic: 3, kitti: 2}, frames: 5}
labels: {vehicles: false}
exports: [coco, yolo]
