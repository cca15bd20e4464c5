# Do default frames improve a detector on whole real frames?
benchmark: 1
name: "Transfer, 2D: real, synthetic and mixed frames, scored on whole real frames"
notes:
  - Every row takes 1,500 steps on 2,000 tiles from each of its sources, cut at the frames' own scale.
  - Riders, and pedestrians under 40 pixels tall, are ignored. No row trains on a KITTI frame.

data:
  rig: bdd100k
  sources:
    bdd100k: {format: coco, path: "${STREETS_ROOT}/bdd100k"}
    kitti: {format: coco, path: "${STREETS_ROOT}/kitti"}

detector:
  backend: yolo
  model: yolo11n
  size: 256
  tiles: 2000
  steps: 1500
  epochs: 12
  batch: 16
  accumulate: 1
  optimizer: adamw
  lr: 0.002
  warmup_epochs: 1
  augment: ultralytics

rows:
  real: {title: real, mix: {bdd100k: all}}
  mixed: {title: real and synthetic, mix: {bdd100k: all, synthetic: 500}, baseline: real}
  synthetic: {title: synthetic, frames: 500, baseline: real}
  real-imagenet:
    title: "real, from ImageNet"
    mix: {bdd100k: all}
    # A warm-up that starts the biases at a high rate would undo what the backbone knows.
    detector: &imagenet {backbone: timm/resnet18.a1_in1k, warmup_bias_lr: 0}
  mixed-imagenet:
    title: "real and synthetic, from ImageNet"
    mix: {bdd100k: all, synthetic: 500}
    detector: *imagenet
    baseline: real-imagenet
  synthetic-imagenet: {title: "synthetic, from ImageNet", frames: 500, detector: *imagenet, baseline: real-imagenet}

tests:
  bdd100k: {title: BDD100K, mix: {bdd100k: all}, from: test, min_height: 40}
  kitti: {title: KITTI, mix: {kitti: all}, from: test, min_height: 40}
