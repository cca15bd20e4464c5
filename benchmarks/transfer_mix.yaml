# Half of the real crops alone, against the same half among synthetic frames. `transfer_mix.py` makes the halves.
extends: transfer-2d
name: Does adding synthetic frames help real ones?
notes:
  - Both rows take 1,500 steps, and are scored on crops of source images that neither has seen.
seeds: [0, 1, 2]
data: {splits: {train: {frames: null}}}
detector: {steps: 1500}

rows:
  synthetic: null
  real: {title: real alone, mix: {crops: all}}
  mixed: {title: real and synthetic, mix: {crops: all, synthetic: 2000}}

tests:
  crops: {title: the other half, from: val}
