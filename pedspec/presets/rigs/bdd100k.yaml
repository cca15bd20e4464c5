# A phone behind a windscreen, as in BDD100K (Yu et al., 2020). The dataset publishes its picture size and no
# calibration, since every driver mounted their own phone: the view and the height are estimates.
cameras:
  front: {size: [1280, 720], fov: 60, position: [0, 0, 1.3]}
