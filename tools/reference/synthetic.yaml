# Stills, clips and variants, through every kind of sensor and label.
pedspec: 1
seed: 5
splits:
  train: {frames: 3}
  val: {frames: 3, clips: {length: 3}}
  test: {frames: 1, variants: {skin_tone: dark, age: old, weather: rain}}
population: {identities: 4, textures: {backend: painted}}
scenarios:
  - {use: crosswalk, pedestrians: [2, 3], distance: [5, 20]}
rig:
  cameras:
    front: {size: [320, 120], fov: 80, position: [0, 0, 1.6]}
    wide: {size: [160, 120], fov: 120, lens: fisheye, position: [0, 0, 1.6]}
  lidars: {top: {model: vlp16, position: [0, 0, 1.8]}}
labels: {vehicles: true}
exports: [coco, depth, semantic]
