pedspec: 1
name: transfer
splits:
  train: {frames: 2000}
population: {identities: 300}
scenarios:
  - {use: school_zone, pedestrians: [1, 4], distance: [3, 22]}
  - {use: crosswalk, pedestrians: [1, 4], distance: [3, 22]}
  - {use: parked_cars, pedestrians: [1, 4], distance: [3, 22]}
  - {use: intersection, pedestrians: [1, 4], distance: [3, 22]}
rig:
  cameras: {front: {size: [256, 256], fov: 40, position: [0, 0, 1.4]}}
exports: [coco, yolo]
