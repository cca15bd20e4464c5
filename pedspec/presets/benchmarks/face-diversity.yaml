# One face against many, with the same bodies, clothes, scenes and labels. It needs no real data. To test on real
# streets as well, add: --set tests.kitti.mix.kitti=all --set tests.bdd100k.mix.bdd100k=all
extends: shared/paper-2d.yaml
name: One face against many
notes:
  - >-
    The two training sets differ in their face textures alone. Skin tone and beard are labelled, and show only in the
    texture, so "one face" is one for each skin tone, with and without a beard.
  - >-
    A face 20 m from KITTI's camera is 7 pixels wide, so expect any effect near the camera.
seeds: [0, 1, 2]

rows:
  one-face:
    title: One face
    frames: 6000
    data: {population: {textures: {faces: 1}}}
  many-faces:
    title: A face for each person
    frames: 6000
    baseline: one-face

tests:
  kitti: null
  bdd100k: null
  streets: {title: Unseen synthetic people, frames: 1000}
  near:
    title: Unseen synthetic people within 12 m
    frames: 1000
    scenarios: [{use: crosswalk, pedestrians: [2, 5], riders: 0, distance: [5, 12]}]
