# To make your own scenario, copy this file, edit it and give its path as `use:`. A pair is a range to draw from.
description: A quiet street of houses and gardens, with bins out and cars by the kerb.

pedestrians: [1, 6]              # a frame
riders: [0, 2]                   # cyclists and motorcyclists, beside them
empty: 0%                        # frames with nobody in them
distance: [5, 35]                # metres from the vehicle
time: {day: 55%, low_sun: 10%, dusk: 10%, night: 25%}
weather: {clear: 55%, overcast: 45%}

zones: {pavement: 62%, kerb: 10%, road: 20%, between_cars: 8%}
activities: {walking: 64%, running: 12%, standing: 14%, crouching: 4%, looking_at_phone: 6%}

street:
  lanes: 1                       # in each direction
  lane_width: [2.6, 3.0]
  pavement_width: [1.9, 2.6]
  crossing: 0%                   # frames with a zebra crossing
  side_street: 30%               # this and the next three are chances, for each side
  parking: 45%
  trees: 70%
  verge: 60%
  parked: 35%                    # spaces taken
  traffic: [0, 1]                # moving vehicles
  clutter: [2, 10]               # on each 50 m of pavement, besides the props below
  wear: [0.4, 1]
  buildings: {houses: 12, apartments: 0, shops: 0, park: 0.7}   # relative weights
  props:                         # `along` is metres ahead, and `across` metres behind the kerb
    - {prop: wheelie_bin, side: both, along: [4, 45], across: [0.5, 0.8], count: [1, 6], heading: [-20, 20], chance: 70%}
