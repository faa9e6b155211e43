version: 1
name: earvn
run: [controls]
skip_datasets: []
only: {model: null, recipe: null, condition: null, dataset: null, seed: null}
data_dir: data
device: auto
threads: null
gpus_per_training: 1
trainings_per_gpu: 1
trial: false
checkpoint_minutes: 5.0
datasets:
  ami:
    layout: ami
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
      unseen:
        mod: [4, 0]
        between: null
        subjects: null
        file: null
      tools: rest
    max_side: 512
    max_per_subject: null
    drop_near_duplicates: false
    max_unreadable: 0.05
    shards: 1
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
  london_ears:
    layout: pattern
    path: null
    pattern: (?P<subject>\d+)_\d+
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
    people: london
    downloads: null
    parts:
      locator:
        mod: null
        between: [2, 82]
        subjects: null
        file: null
      test: rest
    max_side: 512
    max_per_subject: null
    drop_near_duplicates: false
    max_unreadable: 0.05
    shards: 1
weights: {}
embeddings: {}
tools:
  sides:
    kind: mirror_probe
    fit_on: ['ami:tools', 'earvn:train']
    condition: raw
    pictures: 500
    seed: 0
    model: dinov2_small
    stage: -1
    canvas: [56, 84]
    augmentation: {chain: plain, min_area: 0.7, rotation: 35.0, shear: 0.05, crop: 0.3, fit_canvas: false,
      blur_chance: 0.0, blur_radius: 3, blur_sigma: 2.0, noise: 0.0, brightness: 0.2, contrast: 0.4, saturation: 0.2,
      hue: 0.05, flip_chance: 0.5}
  ears:
    kind: student
    fit_on: ['ami:tools', 'earvn:train']
    condition: raw
    pictures: 150
    seed: 0
    teacher: sam2
    min_confidence: 0.45
    model: timm:resnet18.a1_in1k
    pretrained: true
    canvas: [64, 96]
    training: {epochs: 40, batch_size: 16, accumulate: 1, optimizer: adamw, learning_rate: 0.002, momentum: 0.9,
      weight_decay: 0.01, schedule: cosine, step_epochs: 100, step_divisor: 2.0, warmup_epochs: 2.0, clip_norm: null,
      drop_last: false, mixed_precision: false}
    augmentation: {chain: plain, min_area: 0.7, rotation: 40.0, shear: 0.05, crop: 0.35, fit_canvas: false,
      blur_chance: 0.2, blur_radius: 2, blur_sigma: 2.0, noise: 0.05, brightness: 0.4, contrast: 0.4,
      saturation: 0.2, hue: 0.05, flip_chance: 0.5}
  owl:
    kind: zero_shot
    threshold: 0.008
    max_area: 0.3
    weights: hub:google/owlvit-base-patch32
    prompts: [a diamond earring, a hoop earring, a wireless earbud]
    rivals: [skin, an ear]
    text_threshold: 0.0
    square: 384
    scale: 0.85
    bfloat16: false
  yolo:
    kind: yolo
    threshold: 0.126
    max_area: 0.3
    fit_on: ['earvn:train']
    condition: aligned
    pictures: 900
    seed: 0
    teacher: owl
    min_confidence: 0.55
    bare_by: null
    bare_pictures: 3000
    composites: 4000
    ears: ears
    augmentation: {chain: plain, min_area: 0.8, rotation: 15.0, shear: 0.05, crop: 0.2, fit_canvas: false,
      blur_chance: 0.2, blur_radius: 1, blur_sigma: 2.0, noise: 0.03, brightness: 0.2, contrast: 0.4,
      saturation: 0.2, hue: 0.02, flip_chance: 0.5}
    size: n
    weights: null
    canvas: [96, 128]
    training: {epochs: 8, batch_size: 32, accumulate: 1, optimizer: adamw, learning_rate: 0.003, momentum: 0.9,
      weight_decay: 0.01, schedule: cosine, step_epochs: 100, step_divisor: 2.0, warmup_epochs: 0.5, clip_norm: 10.0,
      drop_last: false, mixed_precision: false}
  sure_owl:
    kind: zero_shot
    threshold: 0.016
    max_area: 0.3
    weights: hub:google/owlvit-base-patch32
    prompts: [a diamond earring, a hoop earring, a wireless earbud]
    rivals: [skin, an ear]
    text_threshold: 0.0
    square: 384
    scale: 0.85
    bfloat16: false
  chain:
    kind: detect_and_segment
    weights: hub:facebook/sam2.1-hiera-tiny
    architecture: null
    square: 1024
    bfloat16: false
    working_size: 256
    dilation: 0
    detectors: [yolo, sure_owl]
    erosion: 1
    median: 5
    find_ear: false
  masker:
    kind: fast_masker
    working_size: 256
    dilation: 0
    fit_on: ['earvn:train']
    condition: aligned
    pictures: 400
    seed: 0
    teacher: chain
    min_confidence: 0.55
    bare_by: yolo
    bare_pictures: 3000
    composites: 4000
    ears: ears
    augmentation: {chain: plain, min_area: 0.8, rotation: 15.0, shear: 0.05, crop: 0.2, fit_canvas: false,
      blur_chance: 0.2, blur_radius: 1, blur_sigma: 2.0, noise: 0.03, brightness: 0.2, contrast: 0.4,
      saturation: 0.2, hue: 0.02, flip_chance: 0.5}
    threshold: 0.86
    model: timm:resnet18.a1_in1k
    pretrained: true
    canvas: [64, 96]
    training: {epochs: 4, batch_size: 32, accumulate: 1, optimizer: adamw, learning_rate: 0.002, momentum: 0.9,
      weight_decay: 0.01, schedule: cosine, step_epochs: 100, step_divisor: 2.0, warmup_epochs: 0.3, clip_norm: null,
      drop_last: false, mixed_precision: false}
  painter:
    kind: ear_diffusion
    fit_on: ['earvn:train']
    condition: aligned
    pictures: 3000
    seed: 0
    bare_by: yolo
    canvas: [48, 64]
    width: 32
    training: {epochs: 10, batch_size: 32, accumulate: 1, optimizer: adamw, learning_rate: 0.002, momentum: 0.9,
      weight_decay: 0.0, schedule: cosine, step_epochs: 100, step_divisor: 2.0, warmup_epochs: 0.3, clip_norm: 1.0,
      drop_last: false, mixed_precision: false}
    identity: null
conditions:
  aligned: {step: align, from: raw, mask: ears, chords: 300, margin: 0.05, fill: reflect}
  inpainted: {step: diffusion, from: aligned, mask: masker, gate: null, guard: true, model: painter, steps: 1,
    prompt: a bare human ear, seed: 0}
  gated:
    step: diffusion
    from: aligned
    mask: masker
    gate: {min_confidence: 0.7, min_area: 0.03, max_area: 0.35, max_blobs: 3}
    guard: true
    model: painter
    steps: 1
    prompt: a bare human ear
    seed: 0
  occluded:
    step: occlude
    from: aligned
    mask: ears
    cover: [0.05, 0.25]
    seed: 0
  blanked: {step: blank, from: aligned, mask: masker, gate: null, guard: true}
  smeared: {step: opencv, from: aligned, mask: masker, gate: null, guard: true, radius: 3}
  hidden:
    step: hide_ear
    from: raw
    box: [0.15, 0.1, 0.85, 0.9]
  height_48: {step: low_resolution, from: raw, height: 48}
  height_24: {step: low_resolution, from: raw, height: 24}
  height_12: {step: low_resolution, from: raw, height: 12}
recipes:
  cosface:
    epochs: 100
    batch_size: 128
    accumulate: 1
    optimizer: adamw
    learning_rate: 0.001
    momentum: 0.9
    weight_decay: 0.1
    schedule: linear
    step_epochs: 100
    step_divisor: 2.0
    warmup_epochs: 10.0
    clip_norm: 5.0
    drop_last: true
    mixed_precision: true
    loss: cosface
    cosface: {scale: 64.0, margin: 0.4, sample_rate: 0.3}
    arcface: {scale: 64.0, margin: 0.5, sample_rate: 1.0}
    adaface: {scale: 64.0, margin: 0.4, sample_rate: 1.0, h: 0.333}
    loss_options: {}
    miner: null
    miner_options: {}
    strategy: scratch
    start_from: null
    teacher: null
    teacher_weight: 100.0
    other_people: false
    model_options: {}
    canvas: null
    fit: stretch
    fill: mean
    normalize: model
    augmentation: null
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
    classes: ear
    projection: null
    refine: null
    per_dataset: {}
    per_model: {}
  cosface_256:
    epochs: 100
    batch_size: 128
    accumulate: 2
    optimizer: adamw
    learning_rate: 0.001
    momentum: 0.9
    weight_decay: 0.1
    schedule: linear
    step_epochs: 100
    step_divisor: 2.0
    warmup_epochs: 10.0
    clip_norm: 5.0
    drop_last: true
    mixed_precision: true
    loss: cosface
    cosface: {scale: 64.0, margin: 0.4, sample_rate: 0.3}
    arcface: {scale: 64.0, margin: 0.5, sample_rate: 1.0}
    adaface: {scale: 64.0, margin: 0.4, sample_rate: 1.0, h: 0.333}
    loss_options: {}
    miner: null
    miner_options: {}
    strategy: scratch
    start_from: null
    teacher: null
    teacher_weight: 100.0
    other_people: false
    model_options: {}
    canvas: null
    fit: stretch
    fill: mean
    normalize: model
    augmentation: null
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
    classes: ear
    projection: null
    refine: null
    per_dataset: {}
    per_model: {}
  cosface_short:
    epochs: 1
    batch_size: 128
    accumulate: 1
    optimizer: adamw
    learning_rate: 0.001
    momentum: 0.9
    weight_decay: 0.1
    schedule: linear
    step_epochs: 100
    step_divisor: 2.0
    warmup_epochs: 0.1
    clip_norm: 5.0
    drop_last: true
    mixed_precision: true
    loss: cosface
    cosface: {scale: 64.0, margin: 0.4, sample_rate: 0.3}
    arcface: {scale: 64.0, margin: 0.5, sample_rate: 1.0}
    adaface: {scale: 64.0, margin: 0.4, sample_rate: 1.0, h: 0.333}
    loss_options: {}
    miner: null
    miner_options: {}
    strategy: scratch
    start_from: null
    teacher: null
    teacher_weight: 100.0
    other_people: false
    model_options: {}
    canvas: null
    fit: stretch
    fill: mean
    normalize: model
    augmentation: null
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
    classes: ear
    projection: null
    refine: null
    per_dataset: {}
    per_model: {}
  fine_tuned:
    epochs: 5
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
    mixed_precision: false
    loss: cosface
    cosface: {scale: 24.0, margin: 0.2, sample_rate: 1.0}
    arcface: {scale: 64.0, margin: 0.5, sample_rate: 1.0}
    adaface: {scale: 64.0, margin: 0.4, sample_rate: 1.0, h: 0.333}
    loss_options: {}
    miner: null
    miner_options: {}
    strategy: fine_tuning
    start_from: null
    teacher: null
    teacher_weight: 100.0
    other_people: false
    model_options: {}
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
    refine: null
    per_dataset: {}
    per_model: {}
  refined:
    epochs: 5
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
    mixed_precision: false
    loss: cosface
    cosface: {scale: 24.0, margin: 0.2, sample_rate: 1.0}
    arcface: {scale: 64.0, margin: 0.5, sample_rate: 1.0}
    adaface: {scale: 64.0, margin: 0.4, sample_rate: 1.0, h: 0.333}
    loss_options: {}
    miner: null
    miner_options: {}
    strategy: fine_tuning
    start_from: null
    teacher: null
    teacher_weight: 100.0
    other_people: false
    model_options: {}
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
  larger:
    epochs: 5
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
    mixed_precision: false
    loss: cosface
    cosface: {scale: 24.0, margin: 0.2, sample_rate: 1.0}
    arcface: {scale: 64.0, margin: 0.5, sample_rate: 1.0}
    adaface: {scale: 64.0, margin: 0.4, sample_rate: 1.0, h: 0.333}
    loss_options: {}
    miner: null
    miner_options: {}
    strategy: fine_tuning
    start_from: null
    teacher: null
    teacher_weight: 100.0
    other_people: false
    model_options: {}
    canvas: [96, 128]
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
  recogniser:
    epochs: 8
    batch_size: 64
    accumulate: 1
    optimizer: adamw
    learning_rate: 0.0004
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
    strategy: fine_tuning
    start_from: null
    teacher: null
    teacher_weight: 100.0
    other_people: false
    model_options: {}
    canvas: [96, 128]
    fit: stretch
    fill: mean
    normalize: model
    augmentation: {chain: plain, min_area: 0.85, rotation: 15.0, shear: 0.05, crop: 0.25, fit_canvas: false,
      blur_chance: 0.0, blur_radius: 3, blur_sigma: 2.0, noise: 0.0, brightness: 0.2, contrast: 0.4, saturation: 0.2,
      hue: 0.02, flip_chance: 0.5}
    transform: null
    transform_options: {}
    grow_from: 0.67
    fast_depthwise: true
    images_per_class: null
    layer_decay: 0.85
    head_learning_rate: 0.002
    freeze_epochs: 0
    average_weights: null
    drop_path: 0.1
    label_smoothing: 0.0
    validate_every: 1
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
    refine: {mirror: true, pictures: 3000, whitening: 0.1, before_projection: true}
    per_dataset: {}
    per_model: {}
  dino:
    epochs: 4
    batch_size: 64
    accumulate: 1
    optimizer: adamw
    learning_rate: 5.0e-05
    momentum: 0.9
    weight_decay: 0.05
    schedule: cosine
    step_epochs: 100
    step_divisor: 2.0
    warmup_epochs: 0.2
    clip_norm: 1.0
    drop_last: false
    mixed_precision: true
    loss: cosface
    cosface: {scale: 24.0, margin: 0.2, sample_rate: 1.0}
    arcface: {scale: 64.0, margin: 0.5, sample_rate: 1.0}
    adaface: {scale: 64.0, margin: 0.4, sample_rate: 1.0, h: 0.333}
    loss_options: {}
    miner: null
    miner_options: {}
    strategy: fine_tuning
    start_from: null
    teacher: null
    teacher_weight: 100.0
    other_people: false
    model_options: {}
    canvas: [84, 112]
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
    layer_decay: 0.9
    head_learning_rate: 0.002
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
    refine: {mirror: true, pictures: 3000, whitening: 0.1, before_projection: true}
    per_dataset: {}
    per_model: {}
  convnext:
    epochs: 3
    batch_size: 64
    accumulate: 1
    optimizer: adamw
    learning_rate: 0.0004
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
    strategy: fine_tuning
    start_from: null
    teacher: null
    teacher_weight: 100.0
    other_people: false
    model_options: {}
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
    fast_depthwise: true
    images_per_class: null
    layer_decay: 0.85
    head_learning_rate: 0.002
    freeze_epochs: 0
    average_weights: null
    drop_path: 0.1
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
    refine: {mirror: true, pictures: 3000, whitening: 0.1, before_projection: true}
    per_dataset: {}
    per_model: {}
  frozen:
    epochs: 500
    batch_size: 25
    accumulate: 1
    optimizer: sgd
    learning_rate: 0.01
    momentum: 0.9
    weight_decay: 0.0
    schedule: step
    step_epochs: 100
    step_divisor: 2.0
    warmup_epochs: 0.0
    clip_norm: null
    drop_last: false
    mixed_precision: false
    loss: cosface
    cosface: {scale: 64.0, margin: 0.4, sample_rate: 0.3}
    arcface: {scale: 64.0, margin: 0.5, sample_rate: 1.0}
    adaface: {scale: 64.0, margin: 0.4, sample_rate: 1.0, h: 0.333}
    loss_options: {}
    miner: null
    miner_options: {}
    strategy: frozen
    start_from: null
    teacher: null
    teacher_weight: 100.0
    other_people: false
    model_options: {}
    canvas: [84, 112]
    fit: stretch
    fill: mean
    normalize: model
    augmentation: {chain: plain, min_area: 0.7, rotation: 45.0, shear: 0.05, crop: 0.1, fit_canvas: false,
      blur_chance: 0.5, blur_radius: 3, blur_sigma: 2.0, noise: 0.1, brightness: 0.2, contrast: 0.4, saturation: 0.2,
      hue: 0.05, flip_chance: 0.5}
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
    classes: ear
    projection: null
    refine: null
    per_dataset: {}
    per_model: {}
  student:
    epochs: 7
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
    strategy: fine_tuning
    start_from: null
    teacher: path-ae4c701f2ead
    teacher_weight: 100.0
    other_people: false
    model_options: {}
    canvas: [96, 128]
    fit: stretch
    fill: mean
    normalize: model
    augmentation: {chain: plain, min_area: 0.85, rotation: 15.0, shear: 0.05, crop: 0.25, fit_canvas: false,
      blur_chance: 0.0, blur_radius: 3, blur_sigma: 2.0, noise: 0.0, brightness: 0.2, contrast: 0.4, saturation: 0.2,
      hue: 0.02, flip_chance: 0.5}
    transform: null
    transform_options: {}
    grow_from: 0.67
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
  classifier:
    epochs: 12
    batch_size: 64
    accumulate: 1
    optimizer: adamw
    learning_rate: 0.0004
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
    strategy: fine_tuning
    start_from: null
    teacher: null
    teacher_weight: 100.0
    other_people: false
    model_options: {}
    canvas: [96, 128]
    fit: stretch
    fill: mean
    normalize: model
    augmentation: {chain: plain, min_area: 0.85, rotation: 15.0, shear: 0.05, crop: 0.25, fit_canvas: false,
      blur_chance: 0.0, blur_radius: 3, blur_sigma: 2.0, noise: 0.0, brightness: 0.2, contrast: 0.4, saturation: 0.2,
      hue: 0.02, flip_chance: 0.5}
    transform: null
    transform_options: {}
    grow_from: 0.67
    fast_depthwise: true
    images_per_class: null
    layer_decay: 0.85
    head_learning_rate: 0.002
    freeze_epochs: 0
    average_weights: null
    drop_path: 0.1
    label_smoothing: 0.1
    validate_every: 1
    validation_fraction: 0.04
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
    projection: null
    refine: null
    per_dataset: {}
    per_model: {}
experiments:
  geometry:
    study: preparation
    datasets: [earvn]
    conditions: [aligned]
    tools: []
    truth: null
  side_tool:
    study: preparation
    datasets: [ami]
    conditions: [raw]
    tools: [sides]
    truth: null
  overlap:
    study: verification
    grid:
      model: [vit_t_p28_s14, vit_t_p28_s28, vit_t_p16_s16]
      recipe: [cosface_short]
      condition: [raw]
      sweep: {}
    seeds: [0]
    compare:
    - model: [vit_t_p28_s14, vit_t_p28_s28]
      recipe: null
      condition: null
    - model: [vit_t_p28_s14, vit_t_p16_s16]
      recipe: null
      condition: null
    choose: null
    baseline: null
    write: []
    breakdowns: [gender, size]
    published: []
    figures: {}
    train: ['earvn:train']
    test: ['earvn:test']
    folds: null
    validation: earvn:validation
    test_conditions: null
    protocols: [subject, ear]
    sides: sides
    search: null
    pairs: {}
    fairness: null
    errors: false
    committees: {}
  pretrained:
    study: verification
    grid:
      model: ['timm:resnet18.a1_in1k']
      recipe: [refined, larger]
      condition: [raw, aligned]
      sweep: {}
    seeds: [0]
    compare:
    - model: [committee, 'timm:resnet18.a1_in1k']
      recipe: null
      condition: null
    choose: null
    baseline: null
    write: []
    breakdowns: [gender, size]
    published: []
    figures: {}
    train: ['earvn:train']
    test: ['earvn:test']
    folds: null
    validation: earvn:validation
    test_conditions: null
    protocols: [subject]
    sides: sides
    search: null
    pairs: {}
    fairness: null
    errors: false
    committees:
      committee:
      - model: timm:resnet18.a1_in1k
        recipe: refined
        settings: {}
        condition: raw
        weight: 1.0
      - model: timm:resnet18.a1_in1k
        recipe: refined
        settings: {}
        condition: aligned
        weight: 1.0
      - model: timm:resnet18.a1_in1k
        recipe: larger
        settings: {}
        condition: raw
        weight: 1.0
      - model: timm:resnet18.a1_in1k
        recipe: larger
        settings: {}
        condition: aligned
        weight: 1.0
  recogniser:
    study: verification
    grid:
      model: ['timm:convnext_tiny.fb_in22k']
      recipe: [recogniser]
      condition: [raw]
      sweep: {}
    seeds: [0]
    compare: []
    choose: null
    baseline: null
    write: []
    breakdowns: []
    published: []
    figures: {}
    train: ['earvn:train']
    test: ['earvn:test']
    folds: null
    validation: earvn:validation
    test_conditions: null
    protocols: [subject]
    sides: null
    search: null
    pairs: {}
    fairness: null
    errors: false
    committees: {}
  strongest:
    study: verification
    grid:
      model: [dinov2_small]
      recipe: [dino]
      condition: [raw]
      sweep: {}
    seeds: [0]
    compare:
    - model: [fused, dinov2_small]
      recipe: null
      condition: null
    choose: null
    baseline: null
    write: []
    breakdowns: []
    published: []
    figures: {}
    train: ['earvn:train']
    test: ['earvn:test', ami, 'london_ears:test']
    folds: null
    validation: earvn:validation
    test_conditions: null
    protocols: [subject]
    sides: null
    search: null
    pairs: {}
    fairness: null
    errors: false
    committees:
      fused:
      - model: dinov2_small
        recipe: dino
        settings: {}
        condition: null
        weight: 3.0
      - model: timm:convnext_tiny.fb_in22k
        recipe: convnext
        settings: {}
        condition: null
        weight: 1.0
  distilled:
    study: verification
    grid:
      model: ['timm:resnet18.a1_in1k']
      recipe: [student]
      condition: [raw]
      sweep: {}
    seeds: [0]
    compare: []
    choose: null
    baseline: null
    write: []
    breakdowns: []
    published: []
    figures: {}
    train: ['earvn:train']
    test: ['earvn:test', ami, 'london_ears:test']
    folds: null
    validation: earvn:validation
    test_conditions: null
    protocols: [subject]
    sides: null
    search: null
    pairs: {}
    fairness: null
    errors: false
    committees: {}
  controls:
    study: verification
    grid:
      model: [dinov2_small, colour_histogram_32]
      recipe: [frozen]
      condition: [raw]
      sweep: {}
    seeds: [0]
    compare: []
    choose: null
    baseline: null
    write: []
    breakdowns: []
    published: []
    figures: {}
    train: ['earvn:train']
    test: [ami, 'london_ears:test']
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
  hidden_ear:
    study: verification
    grid:
      model: [dinov2_small]
      recipe: [dino]
      condition: [raw]
      sweep: {}
    seeds: [0]
    compare: []
    choose: null
    baseline: null
    write: []
    breakdowns: []
    published: []
    figures: {}
    train: ['earvn:train']
    test: [ami, 'london_ears:test']
    folds: null
    validation: null
    test_conditions: [hidden]
    protocols: [subject]
    sides: null
    search: null
    pairs: {}
    fairness: null
    errors: false
    committees: {}
  closed_set:
    study: identification
    grid:
      model: ['timm:convnext_tiny.fb_in22k']
      recipe: [classifier]
      condition: [raw]
      sweep: {}
    seeds: [0]
    compare: []
    choose: null
    baseline: null
    write: []
    breakdowns: []
    published: []
    figures: {}
    datasets: [earvn]
    split: {by: stratified, column: null, file: null, test_fraction: 0.4, validate_only: false}
    committees: {}
    gradcam: []
    timing: null
  deocclusion:
    study: verification
    grid:
      model: ['timm:resnet18.a1_in1k']
      recipe: [fine_tuned]
      condition: [raw, aligned]
      sweep: {}
    seeds: [0]
    compare:
    - model: null
      recipe: null
      condition: [aligned, raw]
    - model: null
      recipe: null
      condition: [inpainted, aligned]
    - model: null
      recipe: null
      condition: [gated, aligned]
    choose: null
    baseline: null
    write: []
    breakdowns: []
    published: []
    figures: {}
    train: ['earvn:train']
    test: ['earvn:test']
    folds: null
    validation: null
    test_conditions: [raw, aligned, inpainted, gated]
    protocols: [subject]
    sides: sides
    search: null
    pairs: {}
    fairness: null
    errors: false
    committees: {}
  occlusion:
    study: occlusion
    models_of: deocclusion
    test: ['earvn:validation', 'earvn:test']
    pictures: 1000
    bare_by: yolo
    occluded: occluded
    restored: [blanked, smeared, inpainted, gated]
  protocols:
    study: verification
    grid:
      model: ['timm:resnet18.a1_in1k']
      recipe: [refined]
      condition: [raw]
      sweep: {}
    seeds: [0]
    compare: []
    choose: null
    baseline: null
    write: []
    breakdowns: []
    published: []
    figures: {}
    train: ['earvn:train']
    test: ['earvn:test']
    folds: null
    validation: earvn:validation
    test_conditions: null
    protocols: [subject]
    sides: sides
    search: {images: 5, draws: 20, non_mated: 0.25, column: null, file: null, fusion: best}
    pairs:
      left_right: {file: null, column: side, take: different, values: null}
      same_side: {file: null, column: side, take: same, values: null}
    fairness:
      columns: [gender]
      fmr: 0.01
    errors: true
    committees: {}
  robustness:
    study: verification
    grid:
      model: ['timm:resnet18.a1_in1k']
      recipe: [refined]
      condition: [raw]
      sweep: {}
    seeds: [0]
    compare: []
    choose: null
    baseline: null
    write: []
    breakdowns: []
    published: []
    figures: {}
    train: ['earvn:train']
    test: ['earvn:test']
    folds: null
    validation: null
    test_conditions: [raw, height_48, height_24, height_12]
    protocols: [subject]
    sides: null
    search: null
    pairs: {}
    fairness: null
    errors: false
    committees: {}
  overlap_claim:
    study: verification
    grid:
      model: [vit_t_p56_s28, vit_t_p56_s56]
      recipe: [cosface_256]
      condition: [raw]
      sweep: {}
    seeds: [0]
    compare:
    - model: [vit_t_p56_s28, vit_t_p56_s56]
      recipe: null
      condition: null
    choose: null
    baseline: null
    write: []
    breakdowns: [gender, size]
    published: []
    figures: {}
    train: ['earvn:train']
    test: ['earvn:test']
    folds: null
    validation: earvn:validation
    test_conditions: null
    protocols: [subject, ear]
    sides: sides
    search: null
    pairs: {}
    fairness: null
    errors: false
    committees: {}
  inpainting_claim:
    study: verification
    grid:
      model: [vit_t_p56_s56]
      recipe: [cosface_256]
      condition: [aligned, inpainted]
      sweep: {}
    seeds: [0]
    compare:
    - model: null
      recipe: null
      condition: [inpainted, aligned]
    choose: null
    baseline: null
    write: []
    breakdowns: [gender, size]
    published: []
    figures: {}
    train: ['earvn:train']
    test: ['earvn:test']
    folds: null
    validation: earvn:validation
    test_conditions: null
    protocols: [subject, ear]
    sides: sides
    search: null
    pairs: {}
    fairness: null
    errors: false
    committees: {}
  overlap_full:
    study: verification
    grid:
      model: [vit_t_p28_s14, vit_t_p28_s28, vit_t_p16_s16]
      recipe: [cosface]
      condition: [raw, aligned]
      sweep: {}
    seeds: [0, 1, 2, 3, 4]
    compare:
    - model: [vit_t_p28_s14, vit_t_p28_s28]
      recipe: null
      condition: null
    - model: [vit_t_p28_s14, vit_t_p16_s16]
      recipe: null
      condition: null
    choose: null
    baseline: null
    write: []
    breakdowns: [gender, size]
    published: []
    figures: {}
    train: ['earvn:train']
    test: ['earvn:test']
    folds: null
    validation: earvn:validation
    test_conditions: null
    protocols: [subject, ear]
    sides: sides
    search: null
    pairs: {}
    fairness: null
    errors: false
    committees: {}
titles: {}
embed_pictures: false
