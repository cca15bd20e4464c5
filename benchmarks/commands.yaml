# The job that `commands.py` times: real frames, as cheap as they come, so that ten thousand take minutes.
pedspec: 1
splits:
  train: {frames: 10}
population:
  identities: 20
scenarios:
  - {use: residential, pedestrians: 2, riders: 0, distance: [5, 15], time: day, weather: overcast}
rig:
  cameras: {front: {size: [160, 96], fov: 40, position: [0, 0, 1.65]}}
  lidars: {top: {elevations: [-14, -11, -8, -5, -3, -1], columns: 360, position: [0, 0, 1.73]}}
render: {supersampling: 1}
exports: [coco, yolo, kitti]
