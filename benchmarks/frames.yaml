# The job that `frames.py` times: KITTI's rig and ten pedestrians a frame, with every export.
pedspec: 1
splits:
  train: {frames: 200}
population:
  quotas:
    age: {very_young: 30%}
scenarios:
  - {use: school_zone, pedestrians: 10}
rig: kitti
exports: [coco, yolo, kitti]
