version: 1
name: trials
run: null
skip_datasets: []
only: {model: null, recipe: null, condition: null, dataset: null, seed: null}
data_dir: data
device: cpu
threads: null
gpus_per_training: 1
trainings_per_gpu: 1
trial: false
checkpoint_minutes: 5.0
datasets:
  earvn:
    layout: earvn
    path: null
    pattern: null
    side_in_subject: null
    merge_spellings: null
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
        mod: [8, 2]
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
  plain:
    epochs: 3
    batch_size: 64
    accumulate: 1
    optimizer: adamw
    learning_rate: 0.002
    momentum: 0.9
    weight_decay: 0.05
    schedule: cosine
    step_epochs: 100
    step_divisor: 2.0
    warmup_epochs: 0.3
    clip_norm: null
    drop_last: false
    mixed_precision: true
    loss: cosface
    cosface: {scale: 24.0, margin: 0.2, sample_rate: 1.0}
    arcface: {scale: 64.0, margin: 0.5, sample_rate: 1.0}
    adaface: {scale: 64.0, margin: 0.4, sample_rate: 1.0, h: 0.333}
    loss_options: {}
    miner: null
    miner_options: {}
    strategy: scratch
    canvas: [64, 96]
    fit: stretch
    fill: mean
    normalize: model
    augmentation: {chain: plain, min_area: 0.85, rotation: 15.0, shear: 0.05, crop: 0.25, fit_canvas: false,
      blur_chance: 0.0, blur_radius: 3, blur_sigma: 2.0, noise: 0.0, brightness: 0.2, contrast: 0.4, saturation: 0.2,
      hue: 0.02, flip_chance: 0.5}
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
    validate_every: null
    validation_fraction: 0.2
    validation_metric: null
    keep_best: false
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
    projection: 256
    refine: {mirror: true, pictures: 3000, whitening: 0.25, before_projection: false}
    per_dataset: {}
    per_model: {}
  recoloured:
    epochs: 3
    batch_size: 64
    accumulate: 1
    optimizer: adamw
    learning_rate: 0.002
    momentum: 0.9
    weight_decay: 0.05
    schedule: cosine
    step_epochs: 100
    step_divisor: 2.0
    warmup_epochs: 0.3
    clip_norm: null
    drop_last: false
    mixed_precision: true
    loss: cosface
    cosface: {scale: 24.0, margin: 0.2, sample_rate: 1.0}
    arcface: {scale: 64.0, margin: 0.5, sample_rate: 1.0}
    adaface: {scale: 64.0, margin: 0.4, sample_rate: 1.0, h: 0.333}
    loss_options: {}
    miner: null
    miner_options: {}
    strategy: scratch
    canvas: [64, 96]
    fit: stretch
    fill: mean
    normalize: model
    augmentation: {chain: plain, min_area: 0.85, rotation: 15.0, shear: 0.05, crop: 0.25, fit_canvas: false,
      blur_chance: 0.0, blur_radius: 3, blur_sigma: 2.0, noise: 0.0, brightness: 0.2, contrast: 0.4, saturation: 0.2,
      hue: 0.02, flip_chance: 0.5}
    transform: variants:grey_or_recoloured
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
    validate_every: null
    validation_fraction: 0.2
    validation_metric: null
    keep_best: false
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
    projection: 256
    refine: {mirror: true, pictures: 3000, whitening: 0.25, before_projection: false}
    per_dataset: {}
    per_model: {}
experiments:
  pooling:
    study: verification
    grid:
      model: ['variants:average', 'variants:stripes', 'variants:last_stride_1']
      recipe: [plain]
      condition: [raw]
      sweep: {}
    seeds: [0]
    compare:
    - model: ['variants:stripes', 'variants:average']
      recipe: null
      condition: null
    - model: ['variants:last_stride_1', 'variants:average']
      recipe: null
      condition: null
    choose: null
    baseline: null
    write: []
    breakdowns: []
    train: earvn:train
    test: ['earvn:validation']
    folds: null
    validation: null
    test_conditions: null
    protocols: [subject]
    sides: null
    search: null
    pairs: {}
    fairness: null
    errors: false
    committees: {}
  colour:
    study: verification
    grid:
      model: ['variants:average']
      recipe: [plain, recoloured]
      condition: [raw]
      sweep: {}
    seeds: [0]
    compare:
    - model: null
      recipe: [recoloured, plain]
      condition: null
    choose: null
    baseline: null
    write: []
    breakdowns: []
    train: earvn:train
    test: ['earvn:validation']
    folds: null
    validation: null
    test_conditions: null
    protocols: [subject]
    sides: null
    search: null
    pairs: {}
    fairness: null
    errors: false
    committees: {}
  noise:
    study: verification
    grid:
      model: ['variants:average']
      recipe: [plain]
      condition: [raw]
      sweep: {}
    seeds: [1]
    compare: []
    choose: null
    baseline: null
    write: []
    breakdowns: []
    train: earvn:train
    test: ['earvn:validation']
    folds: null
    validation: null
    test_conditions: null
    protocols: [subject]
    sides: null
    search: null
    pairs: {}
    fairness: null
    errors: false
    committees: {}
titles: {}
