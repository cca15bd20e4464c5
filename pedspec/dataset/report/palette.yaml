# Red, green, blue.
paper: [18, 21, 27]
ground: [10, 12, 16]
grid: [46, 53, 66]
text: [226, 230, 237]
faint_text: [146, 155, 170]
ignored: [150, 150, 150]
vehicle: [170, 130, 255]
returns: [255, 255, 255]  # LiDAR points on a person
age:
  very_young: [255, 196, 37]
  young: [74, 222, 128]
  adult: [56, 205, 255]
  old: [244, 114, 208]
real: [255, 87, 51]  # a pedestrian whose age is not known
