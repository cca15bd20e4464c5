# Options of the yolo backend. A name starts with the dataset that the run trains on.
heart/yolo11n: &heart
  {model: yolo11n, size: 96, epochs: 2, steps: 300, batch: 8, warmup_epochs: 0.1, warmup_bias_lr: 0, augment: none}
heart/yolov7-tiny: {<<: *heart, model: yolov7-tiny}
heart/yolov7: {<<: *heart, model: yolov7, width: 0.25, steps: 500}
heart/yolov7-full: {<<: *heart, model: yolov7, steps: 400, lr: 0.001}

unseen/yolo11n: &unseen {<<: *heart, epochs: 5, steps: 500, warmup_epochs: 0.3, flip: 0.5, translate: 0.1, scale: 0.2}
unseen/yolov7-tiny: {<<: *unseen, model: yolov7-tiny}
unseen/yolov7: {<<: *unseen, model: yolov7, width: 0.25, steps: 1500}

# For its memory: one step of the largest run that a preset asks for.
heart/memory: {model: yolov7, size: 640, batch: 16, steps: 1}
