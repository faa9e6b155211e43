version: 1
name: method
run: null
skip_datasets: []
only: {model: null, recipe: null, condition: null, dataset: null, seed: null}
data_dir: data
device: auto
threads: null
trial: false
checkpoint_minutes: 5.0
datasets:
  ears:
    layout: ami
    path: null
    pattern: null
    side_in_subject: false
    merge_spellings: false
    synthetic:
      subjects: 20
      pictures: 10
      size: [128, 176]
      max_angle: 25.0
      accessory_rate: 0.3
      seed: 0
    release: null
    people: null
    downloads: null
    parts:
      test:
        mod: [4, 0]
        between: null
        subjects: null
        file: null
      validation:
        mod: [4, 2]
        between: null
        subjects: null
        file: null
      train: rest
    max_side: 512
    max_per_subject: null
    drop_near_duplicates: false
    max_unreadable: 0.05
    shards: 1
weights: {}
embeddings: {}
tools: {}
conditions: {}
recipes:
  cosface:
    epochs: 4
    batch_size: 32
    accumulate: 1
    optimizer: adamw
    learning_rate: 0.01
    momentum: 0.9
    weight_decay: 0.0
    schedule: cosine
    step_epochs: 100
    step_divisor: 2.0
    warmup_epochs: 0.5
    clip_norm: null
    drop_last: false
    mixed_precision: false
    loss: cosface
    cosface: {scale: 24.0, margin: 0.2, sample_rate: 1.0}
    arcface: {scale: 64.0, margin: 0.5, sample_rate: 1.0}
    adaface: {scale: 64.0, margin: 0.4, sample_rate: 1.0, h: 0.333}
    loss_options: {}
    miner: null
    miner_options: {}
    strategy: fine_tuning
    canvas: [48, 64]
    fit: stretch
    fill: mean
    normalize: model
    augmentation: {min_area: 0.85, rotation: 15.0, shear: 0.05, crop: 0.25, fit_canvas: false, blur_chance: 0.0,
      blur_radius: 3, noise: 0.0, brightness: 0.2, contrast: 0.4, saturation: 0.2, hue: 0.05, flip_chance: 0.5}
    transform: null
    transform_options: {}
    grow_from: 1.0
    fast_depthwise: false
    images_per_class: null
    layer_decay: 1.0
    head_learning_rate: null
    freeze_epochs: 0
    average_weights: null
    drop_path: null
    label_smoothing: 0.0
    validate_every: 1
    validation_fraction: 0.2
    validation_metric: null
    keep_best: true
    patience: null
    freeze_statistics: true
    token_masking: 0.0
    probe:
      mirror: true
      augmented_copies: 0
      same_copies: false
      bfloat16: false
      stages: 3
      grids: [1, 3, 6, 10]
      penalties: [0.001, 0.01, 0.1, 1.0]
    classes: subject
    projection: 128
    refine: null
    per_dataset: {}
    per_model: {}
  arcface:
    epochs: 4
    batch_size: 32
    accumulate: 1
    optimizer: adamw
    learning_rate: 0.01
    momentum: 0.9
    weight_decay: 0.0
    schedule: cosine
    step_epochs: 100
    step_divisor: 2.0
    warmup_epochs: 0.5
    clip_norm: null
    drop_last: false
    mixed_precision: false
    loss: arcface
    cosface: {scale: 24.0, margin: 0.2, sample_rate: 1.0}
    arcface: {scale: 24.0, margin: 0.25, sample_rate: 1.0}
    adaface: {scale: 64.0, margin: 0.4, sample_rate: 1.0, h: 0.333}
    loss_options: {}
    miner: null
    miner_options: {}
    strategy: fine_tuning
    canvas: [48, 64]
    fit: stretch
    fill: mean
    normalize: model
    augmentation: {min_area: 0.85, rotation: 15.0, shear: 0.05, crop: 0.25, fit_canvas: false, blur_chance: 0.0,
      blur_radius: 3, noise: 0.0, brightness: 0.2, contrast: 0.4, saturation: 0.2, hue: 0.05, flip_chance: 0.5}
    transform: null
    transform_options: {}
    grow_from: 1.0
    fast_depthwise: false
    images_per_class: null
    layer_decay: 1.0
    head_learning_rate: null
    freeze_epochs: 0
    average_weights: null
    drop_path: null
    label_smoothing: 0.0
    validate_every: 1
    validation_fraction: 0.2
    validation_metric: null
    keep_best: true
    patience: null
    freeze_statistics: true
    token_masking: 0.0
    probe:
      mirror: true
      augmented_copies: 0
      same_copies: false
      bfloat16: false
      stages: 3
      grids: [1, 3, 6, 10]
      penalties: [0.001, 0.01, 0.1, 1.0]
    classes: subject
    projection: 128
    refine: null
    per_dataset: {}
    per_model: {}
  adaface:
    epochs: 4
    batch_size: 32
    accumulate: 1
    optimizer: adamw
    learning_rate: 0.01
    momentum: 0.9
    weight_decay: 0.0
    schedule: cosine
    step_epochs: 100
    step_divisor: 2.0
    warmup_epochs: 0.5
    clip_norm: null
    drop_last: false
    mixed_precision: false
    loss: adaface
    cosface: {scale: 24.0, margin: 0.2, sample_rate: 1.0}
    arcface: {scale: 64.0, margin: 0.5, sample_rate: 1.0}
    adaface: {scale: 24.0, margin: 0.2, sample_rate: 1.0, h: 0.333}
    loss_options: {}
    miner: null
    miner_options: {}
    strategy: fine_tuning
    canvas: [48, 64]
    fit: stretch
    fill: mean
    normalize: model
    augmentation: {min_area: 0.85, rotation: 15.0, shear: 0.05, crop: 0.25, fit_canvas: false, blur_chance: 0.0,
      blur_radius: 3, noise: 0.0, brightness: 0.2, contrast: 0.4, saturation: 0.2, hue: 0.05, flip_chance: 0.5}
    transform: null
    transform_options: {}
    grow_from: 1.0
    fast_depthwise: false
    images_per_class: null
    layer_decay: 1.0
    head_learning_rate: null
    freeze_epochs: 0
    average_weights: null
    drop_path: null
    label_smoothing: 0.0
    validate_every: 1
    validation_fraction: 0.2
    validation_metric: null
    keep_best: true
    patience: null
    freeze_statistics: true
    token_masking: 0.0
    probe:
      mirror: true
      augmented_copies: 0
      same_copies: false
      bfloat16: false
      stages: 3
      grids: [1, 3, 6, 10]
      penalties: [0.001, 0.01, 0.1, 1.0]
    classes: subject
    projection: 128
    refine: null
    per_dataset: {}
    per_model: {}
  two_centres:
    epochs: 4
    batch_size: 32
    accumulate: 1
    optimizer: adamw
    learning_rate: 0.01
    momentum: 0.9
    weight_decay: 0.0
    schedule: cosine
    step_epochs: 100
    step_divisor: 2.0
    warmup_epochs: 0.5
    clip_norm: null
    drop_last: false
    mixed_precision: false
    loss: my_loss:TwoCentres
    cosface: {scale: 24.0, margin: 0.2, sample_rate: 1.0}
    arcface: {scale: 64.0, margin: 0.5, sample_rate: 1.0}
    adaface: {scale: 64.0, margin: 0.4, sample_rate: 1.0, h: 0.333}
    loss_options: {scale: 24, margin: 0.2}
    miner: null
    miner_options: {}
    strategy: fine_tuning
    canvas: [48, 64]
    fit: stretch
    fill: mean
    normalize: model
    augmentation: {min_area: 0.85, rotation: 15.0, shear: 0.05, crop: 0.25, fit_canvas: false, blur_chance: 0.0,
      blur_radius: 3, noise: 0.0, brightness: 0.2, contrast: 0.4, saturation: 0.2, hue: 0.05, flip_chance: 0.5}
    transform: null
    transform_options: {}
    grow_from: 1.0
    fast_depthwise: false
    images_per_class: null
    layer_decay: 1.0
    head_learning_rate: null
    freeze_epochs: 0
    average_weights: null
    drop_path: null
    label_smoothing: 0.0
    validate_every: 1
    validation_fraction: 0.2
    validation_metric: null
    keep_best: true
    patience: null
    freeze_statistics: true
    token_masking: 0.0
    probe:
      mirror: true
      augmented_copies: 0
      same_copies: false
      bfloat16: false
      stages: 3
      grids: [1, 3, 6, 10]
      penalties: [0.001, 0.01, 0.1, 1.0]
    classes: subject
    projection: 128
    refine: null
    per_dataset: {}
    per_model: {}
experiments:
  losses:
    study: verification
    grid:
      model: ['timm:resnet18.a1_in1k']
      recipe: [cosface, arcface, adaface, two_centres]
      condition: [raw]
      sweep:
        learning_rate: [0.0003, 0.002]
    seeds: [0, 1, 2]
    compare: []
    choose:
      by: auc
      for_each: [recipe]
    baseline: cosface
    write: []
    breakdowns: []
    train: ears:train
    test: ['ears:test']
    folds: null
    validation: ears:validation
    test_conditions: null
    protocols: [subject]
    sides: null
    search: null
    pairs: {}
    fairness: null
    errors: false
    committees: {}
titles: {}
