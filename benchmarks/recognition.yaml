# The frames that `recognition.py` shows to the detector: every preset, by day, on KITTI's camera.
pedspec: 1
splits:
  test: {frames: 45}
population:
  identities: 60
every_scenario: {riders: 0}
scenarios:
  - {use: school_zone, time: day}
  - {use: crosswalk, time: day}
  - {use: parked_cars, time: day}
  - {use: bus_stop, time: day}
  - {use: intersection, time: day}
  - {use: residential, time: day}
  - {use: crowd, time: day}
  - {use: car_park, time: day}
  - {use: dart_out, time: day, quotas: {age: {very_young: 75%, young: 25%}}}
rig: kitti
labels: {vehicles: true}
exports: [coco]
