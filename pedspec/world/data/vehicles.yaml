# Lengths are metres, and x is measured back from the nose.
#   size    length, width without mirrors, height
#   axles   x of each; `wheel` is the tyre's radius and `floor` the height of the sills
#   belt    (x, height) along the top edge of the bonnet, doors and boot
#   cabin   x of the windscreen's foot, the roof's front, the roof's back and the rear window's foot
#   pillars x of each between the side windows, which end at `glass`
#   lamps   height of the middle of the head lamps and of the tail lamps
#   round   how far the corners are cut back, in front and behind; `lean` is how far the cabin's sides lean in
#   cargo   x of the front of a truck's box, the height of its floor, and that of the cab
#   seats   x of the heads in each row; `crown` is the height of their tops
#   class   what labels call it
#   parked, moving   relative weights
hatchback:
  {size: [4.05, 1.74, 1.47], axles: [0.82, 3.36], wheel: 0.305, floor: 0.19, round: [0.46, 0.3], lean: 0.2,
   belt: [[0, 0.74], [0.4, 0.84], [1.05, 0.93], [3.4, 1.01], [4.05, 1.0]], cabin: [0.95, 1.8, 3.52, 3.96],
   pillars: [2.38], glass: 3.3, seats: [2.2, 2.98], crown: 1.37, lamps: [0.68, 0.87], palette: car, class: car, parked: 30, moving: 28}
city_car:
  {size: [3.6, 1.64, 1.5], axles: [0.72, 3.05], wheel: 0.285, floor: 0.18, round: [0.4, 0.26], lean: 0.18,
   belt: [[0, 0.75], [0.35, 0.86], [0.8, 0.94], [3.0, 1.0], [3.6, 1.0]], cabin: [0.7, 1.5, 3.22, 3.53],
   pillars: [2.2], glass: 3.05, seats: [1.98, 2.75], crown: 1.39, lamps: [0.7, 0.86], palette: car, class: car, parked: 12, moving: 10}
saloon:
  {size: [4.68, 1.81, 1.44], axles: [0.86, 3.64], wheel: 0.325, floor: 0.19, round: [0.48, 0.36], lean: 0.22,
   belt: [[0, 0.72], [0.45, 0.83], [1.3, 0.93], [3.9, 1.02], [4.68, 0.99]], cabin: [1.22, 2.05, 3.35, 4.14],
   pillars: [2.62], glass: 3.55, seats: [2.44, 3.15], crown: 1.35, lamps: [0.66, 0.84], palette: car, class: car, parked: 20, moving: 22}
estate:
  {size: [4.7, 1.8, 1.48], axles: [0.88, 3.64], wheel: 0.32, floor: 0.19, round: [0.48, 0.3], lean: 0.2,
   belt: [[0, 0.73], [0.45, 0.83], [1.25, 0.93], [4.0, 1.0], [4.7, 0.99]], cabin: [1.18, 2.0, 4.15, 4.61],
   pillars: [2.58, 3.42], glass: 4.15, seats: [2.4, 3.2], crown: 1.38, lamps: [0.67, 0.85], palette: car, class: car, parked: 14, moving: 13}
suv:
  {size: [4.55, 1.87, 1.69], axles: [0.9, 3.6], wheel: 0.365, floor: 0.27, round: [0.44, 0.3], lean: 0.19,
   belt: [[0, 0.92], [0.4, 1.02], [1.2, 1.09], [3.9, 1.18], [4.55, 1.16]], cabin: [1.14, 1.88, 4.05, 4.47],
   pillars: [2.52, 3.4], glass: 3.98, seats: [2.33, 3.15], crown: 1.57, lamps: [0.85, 1.02], palette: car, class: car, parked: 19, moving: 19}
van:
  {size: [5.1, 1.94, 2.05], axles: [0.92, 4.1], wheel: 0.34, floor: 0.25, round: [0.44, 0.16], lean: 0.13,
   belt: [[0, 0.92], [0.35, 1.06], [0.9, 1.2], [2.2, 1.24], [5.1, 1.24]], cabin: [0.8, 1.65, 4.98, 5.07],
   pillars: [], glass: 2.35, seats: [2.0], crown: 1.77, lamps: [0.87, 1.02], palette: van, class: van, parked: 6, moving: 7}
bus:
  {size: [11.0, 2.46, 2.95], axles: [2.5, 8.1], wheel: 0.47, floor: 0.3, round: [0.3, 0.2], lean: 0.07,
   belt: [[0, 1.12], [1.5, 1.28], [11.0, 1.32]], cabin: [0.03, 0.28, 10.88, 10.97],
   pillars: [1.7, 3.2, 4.7, 6.2, 7.7, 9.2], glass: 10.4,
   seats: [1.05, 2.6, 3.8, 4.4, 5.3, 5.9, 6.9, 8.2, 8.9, 9.9], crown: 2.0, lamps: [0.76, 1.08], palette: bus, class: bus, parked: 0, moving: 4}
truck:
  {size: [6.6, 2.14, 3.1], axles: [1.05, 4.9], wheel: 0.39, floor: 0.32, round: [0.34, 0.14], lean: 0.1,
   belt: [[0, 1.1], [0.3, 1.24], [0.6, 1.32], [2.1, 1.34], [2.4, 1.1], [6.6, 1.1]], cabin: [0.4, 1.0, 2.06, 2.12],
   pillars: [], glass: 1.75, seats: [1.45], crown: 1.98,
   lamps: [0.88, 0.8], cargo: [2.2, 1.08, 2.3], palette: van, class: truck, parked: 1, moving: 4}
