# Options of the yolo backend. A name starts with the dataset that the run trains on.
heart/yolo11n: &heart
  {model: yolo11n, size: 96, epochs: 2, steps: 300, batch: 8, warmup_epochs: 0.1, warmup_bias_lr: 0, augment: none}
heart/yolov7-tiny: {<<: *heart, model: yolov7-tiny}
heart/yolov7: {<<: *heart, model: yolov7, width: 0.25}

unseen/yolo11n: &unseen {<<: *heart, epochs: 5, steps: 500, warmup_epochs: 0.3, flip: 0.5, translate: 0.1, scale: 0.2}
unseen/yolov7-tiny: {<<: *unseen, model: yolov7-tiny}
unseen/yolov7: {<<: *unseen, model: yolov7, width: 0.25}
