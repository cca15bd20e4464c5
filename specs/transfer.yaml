# What the benchmark `transfer-crops` trains on: default streets, people and light, through a small window on the kerb.
pedspec: 1
name: transfer
splits:
  train: {frames: 2000}
population: {identities: 1200}

every_scenario:
  pedestrians: [3, 9]
  riders: 0
  distance: [5, 18]                # an adult is 60 to 230 pixels tall
  weather: {clear: 55%, overcast: 35%, rain: 7%, snow: 3%}
  street: {heading: [-15, 15]}
scenarios:
  - {use: crosswalk, share: 24%}
  - {use: parked_cars, share: 18%}
  - {use: intersection, share: 15%}
  - {use: crowd, share: 15%}
  - {use: car_park, share: 12%}
  - {use: bus_stop, share: 8%}
  - {use: school_zone, share: 8%}

rig:
  cameras:
    # As much of the street as 256 pixels of a car's camera hold. Some pictures are as soft as an enlarged crop.
    front:
      size: [256, 256]
      fov: 22
      position: [0, 0, 1.25]
      rotation: {yaw: -18, pitch: 1.5}
      blur: [0.3, 2.1]
      motion_blur: [0, 4]
labels: {min_visibility: 35%}
exports: [coco, yolo]
