# What `pedspec fit` finds in KITTI's usual training split (Geiger, Lenz and Urtasun, 2012): its 3,712 label and
# calibration files, ten of its scans and none of its pictures.
pedspec: 1

rig:
  cameras:
    front:
      # 3,164 frames: their calibration, the most common
      size: [1242, 375]
      calibrated_size: [1242, 375]
      focal: [721.54, 721.54]
      center: [609.56, 172.85]
      position: [-0.003, 0.06, 1.65]
  lidars:
    top:
      # 10 scans: its height is over the road's plane
      position: [-0.27, 0.0, 1.76]
      # 10 scans: against the road's plane
      rotation: {yaw: 0.0, pitch: 0.7, roll: -0.2}
      # 10 scans: the nearest in its number of beams, for what is not fitted
      model: hdl64e
      # 10 scans: from the cones that the points lie on
      elevations: [-26.03, -25.53, -24.98, -24.31, -23.83, -23.39, -22.87, -22.23, -21.68, -21.1, -20.58, -20.16,
        -19.61, -19.12, -18.5, -17.94, -17.28, -16.89, -16.35, -15.86, -15.25, -14.68, -14.08, -13.63,
        -13.12, -12.66, -12.12, -11.45, -10.95, -10.52, -10.01, -9.44, -8.75, -8.34, -8.09, -7.71, -7.31,
        -7.02, -6.7, -6.35, -5.98, -5.63, -5.26, -4.93, -4.6, -4.23, -3.95, -3.55, -3.24, -2.88, -2.55,
        -2.21, -1.83, -1.49, -1.2, -0.8, -0.45, -0.08, 0.19, 0.59, 0.88, 1.32, 1.59, 1.95]
      # 10 scans: the apex of the cones that reach farthest
      beam_origin: 0.205
      # 10 scans: from the steps
      columns: 2160
      # 10 scans: from steps of two lengths
      azimuth_step: 0.09
      # 10 scans: only what is left of whole columns shows
      azimuths: [0.0, -0.04, 0.08, -0.04, 0.0, -0.04, 0.02, -0.07, -0.08, 0.07, -0.04, 0.04, 0.06, 0.01, -0.04,
        -0.05, 0.05, 0.01, 0.08, 0.06, -0.08, 0.07, 0.04, -0.08, -0.01, 0.04, 0.02, -0.05, -0.05, 0.01,
        0.05, 0.02, 0.04, 0.07, -0.01, 0.01, 0.04, -0.06, -0.04, 0.03, 0.05, -0.04, 0.07, 0.0, -0.02,
        -0.07, 0.06, 0.01, -0.02, -0.06, 0.04, 0.07, -0.04, -0.05, 0.02, 0.02, -0.08, 0.08, -0.07, 0.08,
        -0.03, -0.06, 0.01, 0.03]
      # 10 scans: on the near road and on walls
      noise: 0.031
      # 10 scans: from the stripes on walls
      ring_noise: 92%
      # 10 scans: on the near road
      dropout: 0.2%
      # intensity_gain is left at its default: too little data: it needs 10 near pedestrians, and has 6
      # 10 scans: off the ground
      intensity_speckle: 22.3%
      # 10 scans: on what stands up
      intensity_fading: 0.0086
      # 10 scans: the faintest readings over 0
      intensity_floor: 0.04
      # 10 scans: each ring against those around it
      intensity_offsets: [0.03, 0.05, 0.01, -0.1, -0.08, -0.06, 0.14, 0.08, 0.01, -0.06, -0.04, 0.01, -0.1, 0.1,
        0.05, -0.05, -0.02, 0.02, 0.01, 0.01, 0.01, -0.11, 0.01, -0.02, 0.05, 0.07, 0.01, -0.13,
        -0.07, 0.02, 0.0, 0.01, 0.02, 0.02, -0.07, 0.0, 0.02, 0.01, -0.01, -0.04, 0.04, 0.03,
        -0.11, 0.01, -0.03, 0.05, 0.02, 0.01, -0.01, 0.0, 0.02, 0.07, 0.03, 0.0, -0.08, 0.05,
        -0.03, 0.09, -0.01, 0.04, -0.08, -0.02, 0.01, 0.09]

labels:
  # 2,175 adults: the mean box, with a standard error of up to 0.6%
  box3d_size: [0.82, 0.63, 1.77]
  # 2,207 pedestrians: what 2D boxes cover in the kitti format, unless a source's `box` says otherwise
  box: amodal

every_scenario:
  # 2,207 pedestrians: the even range that is most like the distances
  distance: [5, 39]
  # 955 frames with pedestrians: their mean is 2.3; to copy the frames with nobody too, add `empty: 74%`
  pedestrians: [1, 4]
