# What work usually costs, on one core of an AMD EPYC (Zen 5) without a GPU. `plan` corrects each by what a machine has
# measured, so the proportions matter more than the values. `workload.py` defines the terms, and
# `python -m benchmarks.estimates` tests the outcome.

seconds:  # of a task, in a warm worker
  texture: {}  # see `faces`
  asset: {task: 0.031}
  scene: {task: 0.03, person: 0.003, crowding: 0.00005, banded: 0.004, clip: 0.006}
  camera: {task: 0.028, person: 0.001, megasample: 0.04, png: 0.04, jpeg: 0.025}
  lidar: {task: 0.002, person: 0.0002, megaray: 0.23, clip: 0.025}
  labels: {task: 0.0005, sighting: 0.00052, vehicles: 0.013}
  dense: {task: 0.003, megapixel: 0.2}

bytes:  # of a result
  texture: {}
  asset: {task: 1027000}
  scene: {task: 19000, person: 400}
  camera: {png: 1620000, jpeg: 400000}
  lidar: {megapoint: 18200000}
  labels: {task: 100, sighting: 1150, vehicles: 2900}
  dense: {png: 400000}

faces:  # by texture backend; `start` is seconds to load it
  painted: {seconds: {task: 0.0065}, bytes: {task: 88000}, start: 0.2}
  other: {seconds: {task: 0.02}, bytes: {task: 100000}, start: 1.5}

conditions:  # a picture's, against a clear day's
  seconds: {dusk: 1.4, night: 1.5, overcast: 0.7, rain: 1.2, snow: 1.3}
  bytes: {fog: 0.8, rain: 0.92, snow: 0.92}
clean_picture: 0.6  # the size of a picture without noise, against a usual one
returns: {level_deg: -1.2, falling: 0.97, rising: 0.66}  # the shares of rays that meet something

# A new worker's tasks take this much `extra`, which has halved in the mean of its first `tasks`.
warming:
  scene: {extra: 1.2, tasks: 20}
  camera: {extra: 0.3, tasks: 20}
restaging: 0.6  # building a cached scene's triangles, against laying it out
frame: 0.0015  # a worker's seconds outside any stage
start: {command: 0.2, driver: 0.25, people: 0.4, frames: 0.5, camera: 0.45}

export:  # the driver's seconds
  format: {frames: 0.0012, coco: 0.0001, yolo: 0.0003, kitti: 0.0009, nuscenes: 0.0012, bdd100k: 0.0002}
  person: 0.00004
  megabyte: 0.0016
  conversion: 0.035  # of a megapixel from JPEG to PNG, for KITTI
  tile: 0.009  # of the report's contact sheet
  tile_megabyte: 0.01

dataset:
  # Against the stage's result in the cache.
  scan: 0.89
  nuscenes_scan: 1.25
  png_of_jpeg: 4
  depth: 0.9
  semantic: 0.1
  # Bytes for a frame, with its line in the manifest, and for each byte of its labels in the cache.
  text:
    frames: {frame: 1700, labels: 1.1}
    coco: {frame: 300, labels: 0.93}
    yolo: {frame: 350, labels: 0.035}
    kitti: {frame: 2450, labels: 0.1}
    nuscenes: {frame: 2000, labels: 0.65}
    bdd100k: {frame: 400, labels: 0.17}
  report: 50000
  tile: 120000
