# Each weather's sky in lighting.yaml, and the fields of `Weather` from its lightest to its heaviest.
# `visibility_m` is the distance that leaves 5% of the contrast, shortest first.
clear: {sky: clear, ranges: {}}
overcast: {sky: overcast, ranges: {}}
rain:
  sky: overcast
  ranges: {visibility_m: [260, 1500], rain: [0.25, 1], wetness: [0.75, 1], puddles: [0.08, 0.3]}
fog:
  sky: overcast
  ranges: {visibility_m: [50, 130], wetness: [0.1, 0.3]}
snow:
  sky: overcast
  ranges:
    visibility_m: [170, 900]
    snowfall: [0.2, 1]
    wetness: [0.55, 0.55]
    snow_cover: [0.6, 1]
    road_snow: [0.12, 0.7]
