# Frames that a detector learns in a minute on a CPU: small, with people in the road, near the camera.
pedspec: 1
name: yolo
splits:
  train: {frames: 300}
  val: {frames: 80}
population:
  identities: 30
  textures: {backend: painted}
scenarios:
  - {use: crosswalk, pedestrians: [1, 3], riders: 0, distance: [8, 14], zones: road}
rig:
  cameras: {front: {size: [96, 96], fov: 22, position: [0, 0, 1.1]}}
labels: {min_visibility: 70%}
exports: [coco, yolo]
