# The paper's Table 6: real frames alone against as many frames, half of them synthetic.
extends: shared/paper-2d.yaml
name: "Paper, 2D ablation: half the real frames replaced"
notes:
  - >-
    The paper trains on more KITTI frames than the usual split has, and does not name its test frames. So KITTI is split
    again, by whole drives. BDD100K is tested on its validation images.
  - >-
    Published scores are those of the paper's Table 6. Its synthetic frames and its test frames are not these.

rows:
  bdd100k:
    title: BDD100K (real only)
    mix: {bdd100k: 8000}
    published: {bdd100k: 68.7, kitti: 49.0}
  bdd100k-half:
    title: Synthetic + BDD100K (50/50)
    mix: {synthetic: 50%, bdd100k: 50%}
    same_size_as: bdd100k
    baseline: bdd100k
    published: {bdd100k: 54.9, kitti: 50.8}
  kitti:
    title: KITTI (real only)
    mix: {kitti: 6000}
    published: {bdd100k: 11.1, kitti: 88.0}
  kitti-half:
    title: Synthetic + KITTI (50/50)
    mix: {synthetic: 50%, kitti: 50%}
    same_size_as: kitti
    baseline: kitti
    published: {bdd100k: 18.4, kitti: 45.1}
