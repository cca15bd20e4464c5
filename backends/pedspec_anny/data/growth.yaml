# Bodies by age, interpolated between the listed years.
#
# Up to 18, heights approximate the medians and spreads of the WHO growth references. Adults are near European means, and
# lose height after 50.
years: [3, 4, 5, 6, 8, 10, 11, 12, 13, 14, 15, 16, 18, 25, 50, 70, 90]
height_cm:
  female: [95, 103, 109, 115, 127, 139, 145, 151, 156, 160, 162, 162.5, 163, 164, 163.5, 160, 154]
  male: [96, 103, 110, 116, 127, 138, 143, 149, 156, 163, 169, 173, 176, 177, 176.5, 173, 167]
height_spread_cm:
  female: [3.8, 4.3, 4.8, 5.1, 5.8, 6.4, 6.6, 6.8, 6.9, 6.9, 6.9, 6.8, 6.6, 6.5, 6.5, 6.5, 6.5]
  male: [3.7, 4.2, 4.6, 4.9, 5.6, 6.4, 6.7, 7.1, 7.4, 7.7, 7.8, 7.8, 7.5, 7.1, 7.1, 7.1, 7.1]
# Proportions, as a place along MakeHuman's stages: 0 baby, 1 child, 2 young, 3 old.
stage: [0.3, 0.39, 0.47, 0.55, 0.73, 0.92, 1, 1.13, 1.28, 1.44, 1.58, 1.7, 1.88, 2, 2.4, 2.75, 3]
# Girth, where 0 is MakeHuman's average, -1 its thinnest and 1 its heaviest.
girth: [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0.1, 0.35, 0.38, 0.2]
girth_spread: [0.2, 0.2, 0.25, 0.3, 0.35, 0.4, 0.4, 0.4, 0.4, 0.4, 0.4, 0.4, 0.4, 0.42, 0.45, 0.45, 0.4]
stoop_deg: [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 6, 15]
