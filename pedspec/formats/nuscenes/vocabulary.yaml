# nuScenes' own names, which its tools map to the classes that they score.
category:
  human.pedestrian.adult: A pedestrian of 18 or over, or of unknown age.
  human.pedestrian.child: A pedestrian under 18.
  vehicle.bicycle: A bicycle, with its rider if it has one.
  vehicle.motorcycle: A motorcycle, with its rider if it has one.
  vehicle.car: A car or a van.
  vehicle.bus.rigid: A bus.
  vehicle.truck: A truck.
attribute:
  pedestrian.moving: Walking or running.
  pedestrian.standing: Standing.
  pedestrian.sitting_lying_down: Sitting or lying.
  cycle.with_rider: Someone is riding it.
  cycle.without_rider: Nobody is riding it.
  vehicle.moving: In traffic.
  vehicle.parked: Parked, or standing at a stop.
# nuScenes-lidarseg's categories, in the order of their numbers, and that of each class of point.
lidarseg:
  noise animal human.pedestrian.adult human.pedestrian.child human.pedestrian.construction_worker
  human.pedestrian.personal_mobility human.pedestrian.police_officer human.pedestrian.stroller
  human.pedestrian.wheelchair movable_object.barrier movable_object.debris movable_object.pushable_pullable
  movable_object.trafficcone static_object.bicycle_rack vehicle.bicycle vehicle.bus.bendy vehicle.bus.rigid vehicle.car
  vehicle.construction vehicle.emergency.ambulance vehicle.emergency.police vehicle.motorcycle vehicle.trailer
  vehicle.truck flat.driveable_surface flat.other flat.sidewalk flat.terrain static.manmade static.other
  static.vegetation vehicle.ego
points:
  {noise: noise, road: flat.driveable_surface, marking: flat.driveable_surface, pavement: flat.sidewalk,
   terrain: flat.terrain, vegetation: static.vegetation, building: static.manmade, pole: static.manmade,
   sign: static.manmade, furniture: static.manmade, wheeled: movable_object.pushable_pullable,
   pedestrian: human.pedestrian.adult, car: vehicle.car, van: vehicle.car, bus: vehicle.bus.rigid, truck: vehicle.truck,
   cyclist: vehicle.bicycle, bicycle: vehicle.bicycle, motorcyclist: vehicle.motorcycle, motorcycle: vehicle.motorcycle}
# Each level's upper limit, in percent. The tokens count from "1".
visibility: [40, 60, 80, 100]
# Tools know the splits only as lists of scenes, so a split's scenes take the numbers in nuScenes' own lists.
scenes:
  train:
    1-2 4-11 19-34 41-76 120-135 138-139 149-152 154-155 157-168 170-185 187-188 190-196 199-200 202-204 206-214
    218-220 222 224-264 283-306 315-318 321 323-324 328 347-386 388-403 405-408 410-459 461-465 467-469 471-472
    474-480 499-502 504-515 517-518 525-539 541-546 566 568 570-578 580 582-600 639-679 681 683-689 695-698 700-701
    703-719 726-728 730-731 733-741 744 746-747 749-752 757-765 767-769 786-787 789-792 803-806 808-813 815-817
    819-822 847-856 858 860-866 868-873 875-878 880 882-903 945 947 949 952-953 955-961 975-984 988-992 994-1025
    1044-1058 1074-1102 1104-1110
  val:
    3 12-18 35-36 38-39 92-110 221 268-278 329-332 344-346 519-524 552-565 625-627 629-630 632-638 770-771 775 777-778
    780-784 794-800 802 904-917 919-931 962-963 966-969 971-972 1059-1073
  test:
    77-91 111-119 140 142-148 265-266 279-282 307-314 333-343 481-498 547-551 601-604 606-624 827-831 833-842 844-846
    932-933 935-943 1026-1043
