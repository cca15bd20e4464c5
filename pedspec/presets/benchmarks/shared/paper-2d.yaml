# The data, detector and test sets of the paper's 2D experiment and of its ablation.
benchmark: 1

data:
  population:
    identities: 1000
    textures: {backend: stylegan2}
  scenarios: [school_zone, crosswalk, parked_cars]
  every_scenario: {riders: 0}  # the paper has none
  rig: {use: kitti, lidars: null}
  sources:
    # Of the seeds 0 to 5, this one puts many pedestrians in the test set without most being from one drive.
    kitti: {path: "${KITTI_ROOT}", sensors: camera, split: {train: 82%, test: 18%}, seed: 4}
    bdd100k: {path: "${BDD100K_ROOT}"}

detector:
  backend: yolo
  # As section 4.3.3 states them, from random weights. Its batch is four frames on each of four GPUs.
  model: yolov7
  optimizer: sgd
  lr: 0.007
  final_lr: 0.1
  weight_decay: 0.0005
  augment: yolov7
  batch: 16
  frames_at_once: 4
  epochs: 50
  # What it leaves to YOLOv7's defaults.
  size: 640
  schedule: cosine
  momentum: 0.937
  accumulate: 4
  warmup_epochs: 3
  min_warmup: 1000

tests:
  kitti: {title: KITTI, mix: {kitti: all}}
  bdd100k: {title: BDD100K, mix: {bdd100k: all}}
