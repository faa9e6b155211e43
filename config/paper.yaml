# The papers' full grids and settings, for GPUs. Most datasets here come only on request:
# leave out those you lack with `--config "skip_datasets=[uerc,awe,opib,wput,wput_3348]"`.
version: 1
name: paper

datasets:
  ami: {layout: ami}
  # WPUT's and OPIB's own layouts are unknown to us. Arrange a folder for each subject, or
  # change to `layout: pattern` or `manifest`. The papers had two different copies of WPUT.
  wput_3348: {layout: folders, release: wput_3348}
  wput: {layout: folders, release: wput}
  opib: {layout: folders, release: opib}
  awe: {layout: awe}
  earvn: {layout: earvn, shards: 4}
  uerc:
    layout: uerc
    max_side: 256
    shards: 16
    parts: {train: {between: [101, 1310]}} # the first 100 subjects are AWE's

tools:
  # The papers name a ResNet-100 but not its training, so this is the tool that has been measured.
  # For theirs, write {kind: side_network, model: iresnet100, fit_on: [ami], pictures: 700}.
  sides: {kind: mirror_probe, fit_on: [ami, "uerc:train"], pictures: 500}
  studio_ears: {kind: student, teacher: sam2, fit_on: [ami], pictures: 400}
  ears: {kind: student, teacher: sam2, fit_on: [ami, "uerc:train"], pictures: 700}

  # The de-occlusion paper gives no thresholds or model sizes, and its boxes are unpublished.
  grounding_dino:
    kind: zero_shot
    weights: hub:IDEA-Research/grounding-dino-base
    prompts: [earring, wireless earbud, earphone, hearing aid]
    rivals: []
    threshold: 0.3
    text_threshold: 0.25
    square: 800
    scale: 0.6
  yolo:
    kind: yolo
    size: s
    weights: https://github.com/ultralytics/assets/releases/download/v8.2.0/yolov10s.pt
    teacher: grounding_dino
    ears: ears
    fit_on: "uerc:train"
    condition: aligned
    pictures: 10000
    composites: 20000
    canvas: [192, 256]
    training: {epochs: 30, batch_size: 64, learning_rate: 0.001, warmup_epochs: 1}
  # Without dilation, the paper's erosion and median leave much of a stud or hoop uncovered.
  accessories: {kind: detect_and_segment, detectors: [yolo, grounding_dino], dilation: 7}

conditions:
  cropped: {from: raw, step: crop, mask: studio_ears, margin: 0.05}
  aligned: {from: raw, step: align, mask: ears, fill: black}
  inpainted: {from: aligned, step: lama, mask: accessories}

recipes:
  # The ensembles paper. Unless set here: SGD at 0.01 with momentum 0.9, batches of 25,
  # a 133×190 canvas and its 13 augmentation steps, chained as in its authors' code.
  scratch:
    strategy: scratch
    epochs: 500
    step_epochs: 100
    augmentation: &augmentation {chain: ensembles}
    per_dataset:
      wput_3348: &wput
        {canvas: [170, 220], learning_rate: 0.02, step_divisor: 5, epochs: 900, step_epochs: 300}
  feature_extraction:
    strategy: feature_extraction
    epochs: 200
    step_epochs: 50
    augmentation: *augmentation
    freeze_statistics: false
    per_dataset: &wput_transfer
      wput_3348: {<<: *wput, epochs: 300, step_epochs: 100}
  fine_tuning:
    strategy: fine_tuning
    epochs: 150
    step_epochs: 50
    augmentation: *augmentation
    per_dataset: *wput_transfer

  # The de-occlusion paper.
  cosface_128: &cosface
    cosface: {scale: 64, margin: 0.4, sample_rate: 0.3}
    epochs: 100
    batch_size: 128
    optimizer: adamw
    learning_rate: 0.001
    weight_decay: 0.1
    schedule: linear
    warmup_epochs: 10
    clip_norm: 5
    drop_last: true
    mixed_precision: true
    fit: stretch
    normalize: model
    augmentation: null
  # The overlap paper. Its authors trained on two GPUs, with 128 images on each.
  cosface:
    <<: *cosface
    accumulate: 2
    per_model:
      vit_b_*: {token_masking: 0.1}
      vit_l_*: {token_masking: 0.1}

experiments:
  ensembles:
    study: identification
    datasets: [ami]
    grid:
      model: &vggs [vgg11, vgg13, vgg16, vgg19]
      recipe: &strategies [scratch, feature_extraction, fine_tuning]
      condition: [raw, cropped]
    seeds: &splits [0, 1, 2]
    ensembles: &ensembles
      VGG-13-16:
        - &vgg13 {model: vgg13, recipe: fine_tuning}
        - &vgg16 {model: vgg16, recipe: fine_tuning}
      VGG-13-16-19: [*vgg13, *vgg16, &vgg19 {model: vgg19, recipe: fine_tuning}]
      VGG-11-13-16-19: [{model: vgg11, recipe: fine_tuning}, *vgg13, *vgg16, *vgg19]
    gradcam: [{model: vgg16, recipe: scratch}]
    timing: {batches: 20}

  ensembles_wput:
    study: identification
    datasets: [wput_3348]
    grid: {model: *vggs, recipe: *strategies}
    seeds: *splits
    ensembles: *ensembles

  overlap:
    study: verification
    train: "uerc:train"
    test: [opib, awe, wput, earvn]
    sides: sides
    grid:
      model: [
        vit_t_p16_s8, vit_t_p16_s16, vit_t_p28_s14, vit_t_p28_s28, vit_t_p56_s28, vit_t_p56_s56,
        vit_s_p16_s8, vit_s_p16_s16, vit_s_p28_s14, vit_s_p28_s28, vit_s_p56_s28, vit_s_p56_s56,
        vit_b_p16_s8, vit_b_p16_s16, vit_b_p28_s14, vit_b_p28_s28, vit_b_p56_s28, vit_b_p56_s56,
        vit_l_p16_s8, vit_l_p16_s16, vit_l_p28_s14, vit_l_p28_s28, vit_l_p56_s28, vit_l_p56_s56,
      ]
      recipe: [cosface]
    seeds: [0, 1, 2, 3, 4]
    compare:
      - model: [vit_t_p28_s14, vit_t_p28_s28]
      - model: [vit_t_p28_s14, vit_t_p16_s16]
    breakdowns: [gender, size]

  deocclusion:
    study: verification
    train: "uerc:train"
    test: [awe, opib, wput, earvn]
    sides: sides
    grid:
      model: [
        vit_t_p16_s16, vit_t_p28_s28, vit_t_p56_s56, vit_s_p16_s16, vit_s_p28_s28, vit_s_p56_s56,
        vit_b_p16_s16, vit_b_p28_s28, vit_b_p56_s56, vit_l_p16_s16, vit_l_p28_s28, vit_l_p56_s56,
      ]
      recipe: [cosface_128]
      condition: [aligned, inpainted]
    seeds: [0, 1, 2, 3, 4]
    compare: [{condition: [inpainted, aligned]}]
