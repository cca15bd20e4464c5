# A check of the whole path in 2D and 3D, with no real data: small detectors on people near the sensors.
benchmark: 1
name: Smoke test
notes:
  - Small detectors on easy synthetic frames. This shows that training and scoring work, and nothing about real streets.

data:
  population: {identities: 24}
  scenarios:
    - {use: school_zone, pedestrians: [2, 4], distance: [6, 14]}
    - {use: crosswalk, pedestrians: [2, 4], distance: [6, 14]}
  rig:
    cameras: {front: {size: [128, 128], fov: 40, position: [0, 0, 1.3]}}
    lidars: {top: {model: hdl64e, position: [0, 0, 1.73], range: 20}}

detector:
  backend: yolo
  model: yolo11n
  size: 128
  epochs: 6
  steps: 600
  batch: 8
  mosaic: 0
  mixup: 0
  scale: 0.2
  hsv: [0.015, 0.3, 0.2]
  warmup_epochs: 0.5
  warmup_bias_lr: 0

rows:
  camera-few:
    title: YOLO, a tenth of the frames
    frames: 16
    detector: {steps: 200}
  camera:
    title: YOLO
    frames: 160
  lidar:
    title: SECOND
    frames: 160
    detector:
      backend: second
      width: 0.25
      range: [3.2, -6.4, -0.4, 16, 6.4, 2.4]
      epochs: 6
      steps: 600
      batch: 2
      lr: 0.01

tests:
  unseen: {title: unseen people and streets, frames: 40}
