# Children outside a school, as KITTI's camera and LiDAR would see them.
pedspec: 1
name: school-zone
seed: 7

splits:
  train: {frames: 80}
  val: {frames: 20}

population:
  quotas:
    age: {very_young: 30%}

scenarios:
  - use: school_zone

rig: kitti

exports: [coco, yolo, kitti]
