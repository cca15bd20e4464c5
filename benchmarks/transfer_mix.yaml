# Half of the real crops alone, against the same half among synthetic frames. `transfer_mix.py` makes the halves.
extends: transfer-2d
name: Does adding synthetic frames help real ones?
notes:
  - The first two rows take 1,500 steps, and the others 200 more. All are scored on source images that none has seen.
seeds: [0, 1, 2]
data: {splits: {train: {frames: null}}}
detector: {steps: 1500}

rows:
  synthetic: null
  real: {title: real alone, mix: {crops: all}}
  mixed: {title: real and synthetic, mix: {crops: all, synthetic: 2000}, baseline: real}
  real-tuned:
    <<: &tuned {mix: {crops: all}, detector: {steps: 200, epochs: 2, lr: 0.0005, warmup_epochs: 0}}
    title: real alone, then real
    start: real
  mixed-tuned: {<<: *tuned, title: "real and synthetic, then real", start: mixed, baseline: real-tuned}

tests:
  crops: {title: the other half, from: val}
