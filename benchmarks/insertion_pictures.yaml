# Do inserted people teach a camera detector that whatever looks rendered is a person?
#
#     KITTI_ROOT=... STREETS_ROOT=... pedspec bench benchmarks/insertion_pictures.yaml -o out/insertion-pictures
#
# If they do, unlabelled objects that are inserted in the same way should raise the score.
benchmark: 1
name: "Insertion, 2D: people, and people among other rendered things"
seeds: [0, 1, 2]

data:
  sources:
    people: &drives {format: kitti, path: "${KITTI_ROOT}", insert: {pedestrians: [4, 8], repeat: 8}}
    things: {<<: *drives, insert: {pedestrians: [4, 8], objects: [4, 8], repeat: 8}}
    bdd100k: {format: coco, path: "${STREETS_ROOT}/bdd100k"}
    kitti: {format: coco, path: "${STREETS_ROOT}/kitti"}

detector:
  {backend: yolo, model: yolo11n, size: 256, tiles: 1000, steps: 700, epochs: 12, batch: 16, accumulate: 1,
   optimizer: adamw, lr: 0.002, warmup_epochs: 1, augment: ultralytics}

rows:
  people: {title: With inserted people, mix: {people: all}}
  things: {title: With inserted people and objects, mix: {things: all}, baseline: people}

tests:
  bdd100k: {title: BDD100K, mix: {bdd100k: all}, from: test, min_height: 40}
  kitti: {title: KITTI, mix: {kitti: all}, from: test, min_height: 40}
