version: 1
name: paper
run: [ensembles]
skip_datasets: []
only:
  model: [vgg11]
  recipe: [scratch]
  condition: [raw]
  dataset: null
  seed: [0]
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
    parts: {}
    max_side: 512
    max_per_subject: null
    drop_near_duplicates: false
    max_unreadable: 0.05
    shards: 1
  wput_3348:
    layout: folders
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
    release: wput_3348
    people: null
    downloads: null
    parts: {}
    max_side: 512
    max_per_subject: null
    drop_near_duplicates: false
    max_unreadable: 0.05
    shards: 1
  wput:
    layout: folders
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
    release: wput
    people: null
    downloads: null
    parts: {}
    max_side: 512
    max_per_subject: null
    drop_near_duplicates: false
    max_unreadable: 0.05
    shards: 1
  opib:
    layout: folders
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
    release: opib
    people: null
    downloads: null
    parts: {}
    max_side: 512
    max_per_subject: null
    drop_near_duplicates: false
    max_unreadable: 0.05
    shards: 1
  awe:
    layout: awe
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
    parts: {}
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
    parts: {}
    max_side: 512
    max_per_subject: null
    drop_near_duplicates: false
    max_unreadable: 0.05
    shards: 4
  uerc:
    layout: uerc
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
      train:
        mod: null
        between: [101, 1310]
        subjects: null
        file: null
    max_side: 256
    max_per_subject: null
    drop_near_duplicates: false
    max_unreadable: 0.05
    shards: 16
weights: {}
embeddings: {}
tools:
  sides:
    kind: mirror_probe
    fit_on: [ami, 'uerc:train']
    condition: raw
    pictures: 500
    seed: 0
    model: dinov2_small
    stage: -1
    canvas: [56, 84]
    augmentation: {chain: plain, min_area: 0.7, rotation: 35.0, shear: 0.05, crop: 0.3, fit_canvas: false,
      blur_chance: 0.0, blur_radius: 3, blur_sigma: 2.0, noise: 0.0, brightness: 0.2, contrast: 0.4, saturation: 0.2,
      hue: 0.05, flip_chance: 0.5}
  studio_ears:
    kind: student
    fit_on: [ami]
    condition: raw
    pictures: 400
    seed: 0
    teacher: sam2
    min_confidence: 0.45
    model: timm:resnet18.a1_in1k
    pretrained: true
    canvas: [96, 128]
    training: {epochs: 40, batch_size: 16, accumulate: 1, optimizer: adamw, learning_rate: 0.002, momentum: 0.9,
      weight_decay: 0.01, schedule: cosine, step_epochs: 100, step_divisor: 2.0, warmup_epochs: 2.0, clip_norm: null,
      drop_last: false, mixed_precision: false}
    augmentation: {chain: plain, min_area: 0.7, rotation: 40.0, shear: 0.05, crop: 0.35, fit_canvas: false,
      blur_chance: 0.2, blur_radius: 2, blur_sigma: 2.0, noise: 0.05, brightness: 0.4, contrast: 0.4,
      saturation: 0.2, hue: 0.05, flip_chance: 0.5}
  ears:
    kind: student
    fit_on: [ami, 'uerc:train']
    condition: raw
    pictures: 700
    seed: 0
    teacher: sam2
    min_confidence: 0.45
    model: timm:resnet18.a1_in1k
    pretrained: true
    canvas: [96, 128]
    training: {epochs: 40, batch_size: 16, accumulate: 1, optimizer: adamw, learning_rate: 0.002, momentum: 0.9,
      weight_decay: 0.01, schedule: cosine, step_epochs: 100, step_divisor: 2.0, warmup_epochs: 2.0, clip_norm: null,
      drop_last: false, mixed_precision: false}
    augmentation: {chain: plain, min_area: 0.7, rotation: 40.0, shear: 0.05, crop: 0.35, fit_canvas: false,
      blur_chance: 0.2, blur_radius: 2, blur_sigma: 2.0, noise: 0.05, brightness: 0.4, contrast: 0.4,
      saturation: 0.2, hue: 0.05, flip_chance: 0.5}
  grounding_dino:
    kind: zero_shot
    threshold: 0.3
    max_area: 0.3
    weights: hub:IDEA-Research/grounding-dino-base
    prompts: [earring, wireless earbud, earphone, hearing aid]
    rivals: []
    text_threshold: 0.25
    square: 800
    scale: 0.6
  yolo:
    kind: yolo
    threshold: 0.25
    max_area: 0.3
    fit_on: ['uerc:train']
    condition: aligned
    pictures: 10000
    seed: 0
    teacher: grounding_dino
    min_confidence: 0.55
    bare_by: null
    bare_pictures: 3000
    composites: 20000
    ears: ears
    augmentation: {chain: plain, min_area: 0.8, rotation: 15.0, shear: 0.05, crop: 0.2, fit_canvas: false,
      blur_chance: 0.2, blur_radius: 1, blur_sigma: 2.0, noise: 0.03, brightness: 0.2, contrast: 0.4,
      saturation: 0.2, hue: 0.02, flip_chance: 0.5}
    size: s
    weights: https://github.com/ultralytics/assets/releases/download/v8.2.0/yolov10s.pt
    canvas: [192, 256]
    training: {epochs: 30, batch_size: 64, accumulate: 1, optimizer: adamw, learning_rate: 0.001, momentum: 0.9,
      weight_decay: 0.01, schedule: cosine, step_epochs: 100, step_divisor: 2.0, warmup_epochs: 1.0, clip_norm: 10.0,
      drop_last: false, mixed_precision: false}
  accessories:
    kind: detect_and_segment
    weights: hub:facebook/sam2.1-hiera-tiny
    architecture: null
    working_size: 256
    dilation: 7
    detectors: [yolo, grounding_dino]
    erosion: 1
    median: 5
conditions:
  cropped: {step: crop, from: raw, mask: studio_ears, margin: 0.05}
  aligned: {step: align, from: raw, mask: ears, chords: 300, margin: 0.05, fill: black}
  inpainted: {step: lama, from: aligned, mask: accessories, gate: null, weights: 'https://github.com/enesmsahin/simple-lama-inpainting/releases/download/v0.1.0/big-lama.pt',
    sha256: 7ba7aa7ac37a4d41fdbbeba3a2af7ead18058552997e3a3cd1a3b2210c9e6b4c}
recipes:
  scratch:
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
    strategy: scratch
    canvas: [48, 69]
    fit: pad
    fill: mean
    normalize: data
    augmentation: {chain: ensembles, min_area: 0.7, rotation: 45.0, shear: 0.05, crop: 0.1, fit_canvas: false,
      blur_chance: 0.5, blur_radius: 3, blur_sigma: 0.72, noise: 0.1, brightness: 0.2, contrast: 0.4,
      saturation: 0.2, hue: 0.05, flip_chance: 0.5}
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
    per_dataset:
      wput_3348:
        canvas: [170, 220]
        learning_rate: 0.02
        step_divisor: 5
        epochs: 900
        step_epochs: 300
    per_model: {}
  feature_extraction:
    epochs: 200
    batch_size: 25
    accumulate: 1
    optimizer: sgd
    learning_rate: 0.01
    momentum: 0.9
    weight_decay: 0.0
    schedule: step
    step_epochs: 50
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
    strategy: feature_extraction
    canvas: null
    fit: pad
    fill: mean
    normalize: data
    augmentation: {chain: ensembles, min_area: 0.7, rotation: 45.0, shear: 0.05, crop: 0.1, fit_canvas: false,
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
    freeze_statistics: false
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
    per_dataset:
      wput_3348:
        canvas: [170, 220]
        learning_rate: 0.02
        step_divisor: 5
        epochs: 300
        step_epochs: 100
    per_model: {}
  fine_tuning:
    epochs: 150
    batch_size: 25
    accumulate: 1
    optimizer: sgd
    learning_rate: 0.01
    momentum: 0.9
    weight_decay: 0.0
    schedule: step
    step_epochs: 50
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
    strategy: fine_tuning
    canvas: null
    fit: pad
    fill: mean
    normalize: data
    augmentation: {chain: ensembles, min_area: 0.7, rotation: 45.0, shear: 0.05, crop: 0.1, fit_canvas: false,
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
    per_dataset:
      wput_3348:
        canvas: [170, 220]
        learning_rate: 0.02
        step_divisor: 5
        epochs: 300
        step_epochs: 100
    per_model: {}
  cosface_128:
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
  cosface:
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
    per_model:
      vit_b_*: {token_masking: 0.1}
      vit_l_*: {token_masking: 0.1}
experiments:
  ensembles:
    study: identification
    grid:
      model: [vgg11, vgg13, vgg16, vgg19]
      recipe: [scratch, feature_extraction, fine_tuning]
      condition: [raw, cropped]
      sweep: {}
    seeds: [0, 1, 2]
    compare: []
    choose: null
    baseline: null
    write: []
    breakdowns: []
    datasets: [ami]
    split: {by: stratified, column: null, file: null, test_fraction: 0.4, validate_only: false}
    committees:
      VGG-13-16:
      - model: vgg13
        recipe: fine_tuning
        settings: {}
      - model: vgg16
        recipe: fine_tuning
        settings: {}
      VGG-13-16-19:
      - model: vgg13
        recipe: fine_tuning
        settings: {}
      - model: vgg16
        recipe: fine_tuning
        settings: {}
      - model: vgg19
        recipe: fine_tuning
        settings: {}
      VGG-11-13-16-19:
      - model: vgg11
        recipe: fine_tuning
        settings: {}
      - model: vgg13
        recipe: fine_tuning
        settings: {}
      - model: vgg16
        recipe: fine_tuning
        settings: {}
      - model: vgg19
        recipe: fine_tuning
        settings: {}
    gradcam:
    - model: vgg16
      recipe: scratch
      settings: {}
    timing:
      models: [vgg11, vgg13, vgg16, vgg19]
      classes: 100
      canvas: [133, 190]
      batch_size: 25
      batches: 20
  ensembles_wput:
    study: identification
    grid:
      model: [vgg11, vgg13, vgg16, vgg19]
      recipe: [scratch, feature_extraction, fine_tuning]
      condition: [raw]
      sweep: {}
    seeds: [0, 1, 2]
    compare: []
    choose: null
    baseline: null
    write: []
    breakdowns: []
    datasets: [wput_3348]
    split: {by: stratified, column: null, file: null, test_fraction: 0.4, validate_only: false}
    committees:
      VGG-13-16:
      - model: vgg13
        recipe: fine_tuning
        settings: {}
      - model: vgg16
        recipe: fine_tuning
        settings: {}
      VGG-13-16-19:
      - model: vgg13
        recipe: fine_tuning
        settings: {}
      - model: vgg16
        recipe: fine_tuning
        settings: {}
      - model: vgg19
        recipe: fine_tuning
        settings: {}
      VGG-11-13-16-19:
      - model: vgg11
        recipe: fine_tuning
        settings: {}
      - model: vgg13
        recipe: fine_tuning
        settings: {}
      - model: vgg16
        recipe: fine_tuning
        settings: {}
      - model: vgg19
        recipe: fine_tuning
        settings: {}
    gradcam: []
    timing: null
  overlap:
    study: verification
    grid:
      model: [vit_t_p16_s8, vit_t_p16_s16, vit_t_p28_s14, vit_t_p28_s28, vit_t_p56_s28, vit_t_p56_s56,
        vit_s_p16_s8, vit_s_p16_s16, vit_s_p28_s14, vit_s_p28_s28, vit_s_p56_s28, vit_s_p56_s56, vit_b_p16_s8,
        vit_b_p16_s16, vit_b_p28_s14, vit_b_p28_s28, vit_b_p56_s28, vit_b_p56_s56, vit_l_p16_s8, vit_l_p16_s16,
        vit_l_p28_s14, vit_l_p28_s28, vit_l_p56_s28, vit_l_p56_s56]
      recipe: [cosface]
      condition: [raw]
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
    train: uerc:train
    test: [opib, awe, wput, earvn]
    folds: null
    validation: null
    test_conditions: null
    protocols: [subject, ear]
    sides: sides
    search: null
    pairs: {}
    fairness: null
    errors: false
    committees: {}
  deocclusion:
    study: verification
    grid:
      model: [vit_t_p16_s16, vit_t_p28_s28, vit_t_p56_s56, vit_s_p16_s16, vit_s_p28_s28, vit_s_p56_s56,
        vit_b_p16_s16, vit_b_p28_s28, vit_b_p56_s56, vit_l_p16_s16, vit_l_p28_s28, vit_l_p56_s56]
      recipe: [cosface_128]
      condition: [aligned, inpainted]
      sweep: {}
    seeds: [0, 1, 2, 3, 4]
    compare:
    - model: null
      recipe: null
      condition: [inpainted, aligned]
    choose: null
    baseline: null
    write: []
    breakdowns: []
    train: uerc:train
    test: [awe, opib, wput, earvn]
    folds: null
    validation: null
    test_conditions: null
    protocols: [subject, ear]
    sides: sides
    search: null
    pairs: {}
    fairness: null
    errors: false
    committees: {}
titles: {}
