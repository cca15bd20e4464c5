# nuScenes' own names, which its tools map to the classes that they score.
category:
  human.pedestrian.adult: A pedestrian of 18 or over, or of unknown age.
  human.pedestrian.child: A pedestrian under 18.
  vehicle.bicycle: A bicycle, with its rider.
  vehicle.motorcycle: A motorcycle, with its rider.
attribute:
  pedestrian.moving: Walking or running.
  pedestrian.standing: Standing.
  pedestrian.sitting_lying_down: Sitting.
  cycle.with_rider: Someone is riding it.
# Each level's upper limit, in percent. The tokens count from "1".
visibility: [40, 60, 80, 100]
# Tools know the splits only as lists of scenes, so a split takes the name of the first scene in nuScenes' own list.
scenes: {train: scene-0001, val: scene-0003, test: scene-0077}
