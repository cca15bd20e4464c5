# To make your own scenario, copy this file, edit it and give its path as `use:`. A pair is a range to draw from.
description: People run into the road from behind a parked vehicle just ahead.

pedestrians: [1, 3]              # a frame
empty: 0%                        # frames with nobody in them
distance: [5, 22]                # metres from the vehicle
time: {day: 80%, dusk: 20%}
weather: {clear: 55%, overcast: 45%}

zones: {emerging: 85%, in_lane: 15%}
activities: {walking: 10%, running: 90%, standing: 0%}
grouped: 0%
# Who they are is the spec's to say. For children alone, give its entry `quotas: {age: {very_young: 75%, young: 25%}}`.

street:
  lanes: 1                       # in each direction
  lane_width: [2.7, 3.2]
  pavement_width: [2.0, 3.4]
  crossing: 0%                   # none is painted, but the gap is anchored to where it would be
  crossing_distance: [7, 14]
  side_street: 0%                # this and the next three are chances, for each side
  parking: 100%
  trees: 50%
  verge: 20%
  parked: 85%                    # spaces taken
  traffic: [0, 1]                # moving vehicles
  buildings: {houses: 6, apartments: 3, shops: 1, park: 1}   # relative weights
  # `along` is metres past the anchor, and `across` metres behind the kerb. A heading of 90 faces the road.
  zones:
    emerging: {anchor: crossing, side: either, along: [0, 2.4], across: [-2.7, -1.0], headings: [90]}
    in_lane: {anchor: crossing, side: either, along: [0, 2.4], across: [-4.2, -2.5], headings: [90]}
  props:                         # the first that stands takes the place
    - {prop: van, anchor: crossing, side: either, along: -2.65, across: -1.2, chance: 35%}
    - {prop: car, anchor: crossing, side: either, along: -2.45, across: -1.15}
