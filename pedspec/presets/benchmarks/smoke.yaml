# A check of the whole path in 2D and 3D, with no real data: small detectors on people near the sensors.
benchmark: 1
name: Smoke test
notes:
  - Small detectors on easy synthetic frames. This shows that training and scoring work, and nothing about real streets.

data:
  population: {identities: 24}
  scenarios:
    - {use: crosswalk, pedestrians: [1, 3], distance: [8, 14], zones: road, riders: 0}
  rig:
    cameras: {front: {size: [96, 96], fov: 22, position: [0, 0, 1.1]}}
    lidars: {top: {model: hdl64e, position: [0, 0, 1.73], range: 20}}
  labels: {min_visibility: 70%}

detector:
  backend: yolo
  model: yolo11n
  size: 96
  epochs: 5
  steps: 500
  batch: 8
  augment: none
  flip: 0.5
  translate: 0.1
  scale: 0.2
  warmup_epochs: 0.3
  warmup_bias_lr: 0

rows:
  camera-few:
    title: YOLO11n on a few frames
    frames: 8
  camera:
    title: YOLO11n
    frames: 200
  lidar:
    title: SECOND
    frames: 200
    detector:
      backend: second
      width: 0.25
      range: [4, -6.4, -1.27, 16.8, 6.4, 2.73]
      epochs: 5
      steps: 600
      batch: 2
      lr: 0.01

tests:
  unseen: {title: unseen people and streets, frames: 50}
