# The paper's 2D experiment: Table 4's seven models, scored as in Figure 10.
extends: shared/paper-2d.yaml
name: "Paper, 2D: YOLOv7 on real and synthetic frames"
notes:
  - >-
    The paper trains on more KITTI frames than the usual split has, and does not name its test frames. So KITTI is split
    again, by whole drives. BDD100K is tested on its validation images.
  - >-
    Published scores are those that the paper's text states. Its synthetic frames and its test frames are not these.

rows:
  synthetic:
    title: "Model 1: synthetic"
    mix: {synthetic: 6000}
    baseline: kitti
  kitti:
    title: "Model 2: KITTI"
    mix: {kitti: 6000}
    published: {kitti: 88.0, bdd100k: 11.1}
  kitti-2k:
    title: "Model 3: synthetic + KITTI (MIX)"
    mix: {synthetic: 2000, kitti: 6000}
    baseline: kitti
  kitti-4k:
    title: "Model 3+: synthetic + KITTI (MIX+)"
    mix: {synthetic: 4000, kitti: 6000}
    baseline: kitti
  kitti-6k:
    title: "Model 3++: synthetic + KITTI (MIX++)"
    mix: {synthetic: 6000, kitti: 6000}
    baseline: kitti
    published: {kitti: 91.7}
  bdd100k:
    title: "Model 4: BDD100K"
    mix: {bdd100k: 6000}
    published: {kitti: 64.1, bdd100k: 67.3}
  bdd100k-6k:
    title: "Model 4++: synthetic + BDD100K (MIX++)"
    mix: {synthetic: 6000, bdd100k: 6000}
    baseline: bdd100k
    published: {bdd100k: 70.0}
