# The demo: every stage on synthetic ears, in minutes on two cores. It needs no dataset.
version: 1
name: demo
threads: 1 # its jobs are small, and finish sooner side by side

datasets:
  synthetic:
    layout: synthetic
    synthetic: {subjects: 30, pictures: 8}
    parts: {test: {mod: [3, 0]}, validation: {mod: [6, 1]}, train: rest}
  synthetic_wide:
    layout: synthetic
    synthetic: {subjects: 3, pictures: 1, size: [400, 176], seed: 1}
  synthetic_few:
    layout: synthetic
    synthetic: {subjects: 8, pictures: 1, accessory_rate: 0.6, seed: 2}

tools:
  finder: {kind: ear_detector, scales: [0.7]}
  sides: {kind: mirror_probe, fit_on: ["synthetic:train"], pictures: 40}
  ears:
    kind: student
    teacher: sam2
    fit_on: ["synthetic:train"]
    pictures: 10
    canvas: [64, 96]
    training: {epochs: 70, batch_size: 10, weight_decay: 0, warmup_epochs: 0}

  owl: {kind: zero_shot}
  yolo: &learner
    kind: yolo
    teacher: owl
    ears: ears
    fit_on: ["synthetic:train"]
    condition: aligned
    pictures: 15
    composites: 320
    canvas: [64, 96]
  chain: {kind: detect_and_segment, detectors: [yolo, owl], dilation: 4}
  masker: {<<: *learner, kind: fast_masker, teacher: chain, canvas: [48, 64]}
  painter:
    kind: ear_diffusion
    fit_on: ["synthetic:train"]
    condition: aligned
    bare_by: truth
    canvas: [24, 32]
    training: {epochs: 20, batch_size: 16, learning_rate: 0.003, warmup_epochs: 0, clip_norm: null}
  truth: {kind: given_accessory_masks}

conditions:
  located: {from: raw, step: locate, box: finder}
  cropped: {from: raw, step: crop, mask: ears}
  aligned: {from: raw, step: align, mask: ears}
  inpainted_by_chain: {from: aligned, step: opencv, mask: chain, guard: true}
  inpainted: {from: aligned, step: opencv, mask: masker, guard: true}
  gated: {from: aligned, step: diffusion, model: painter, mask: masker, gate: {}}
  occluded: {from: aligned, step: occlude, mask: ears}

recipes:
  probe: {strategy: probe, canvas: [56, 84], normalize: model}
  scratch:
    strategy: scratch
    canvas: [24, 32]
    epochs: 5
    optimizer: adamw
    learning_rate: 0.0001
    schedule: cosine
    augmentation: {rotation: 15, blur_chance: 0, hue: 0.01}
  cosface: &cosface
    epochs: 5
    batch_size: 30
    optimizer: adamw
    learning_rate: 0.0003
    schedule: linear
    warmup_epochs: 1
    fit: stretch
    normalize: model
    augmentation: null
  refined: {<<: *cosface, refine: {}}

experiments:
  locating: {study: preparation, datasets: [synthetic_wide], conditions: [located]}

  committee:
    study: identification
    datasets: [synthetic]
    grid:
      model: [dinov2_small, "timm:resnet18.a1_in1k"]
      recipe: [probe]
      condition: [raw, cropped]
    ensembles:
      committee: [dinov2_small, "timm:resnet18.a1_in1k"]
    gradcam: ["timm:resnet18.a1_in1k"]
    compare: [{condition: [cropped, raw]}]

  vgg:
    study: identification
    datasets: [synthetic]
    grid: {model: [vgg11], recipe: [scratch]}
    timing: {models: [vgg11], batch_size: 2, batches: 1}

  overlap:
    study: verification
    train: "synthetic:train"
    validation: "synthetic:validation"
    test: ["synthetic:test"]
    sides: sides
    grid:
      model: [vit_t_p28_s14, vit_t_p28_s28, vit_t_p16_s16]
      recipe: [cosface]
      condition: [aligned]
    ensembles:
      fused: [vit_t_p28_s14, vit_t_p16_s16]
    compare:
      - model: [vit_t_p28_s14, vit_t_p28_s28]
      - model: [vit_t_p28_s14, vit_t_p16_s16]
    breakdowns: [side]

  accessories:
    study: preparation
    datasets: [synthetic_few]
    conditions: [inpainted_by_chain, inpainted]
    truth: truth

  deocclusion:
    study: verification
    train: "synthetic:train"
    test: ["synthetic:test"]
    sides: sides
    grid: {model: [vit_t_p28_s28], recipe: [refined], condition: [aligned]}
    test_conditions: [aligned, inpainted, gated]
    protocols: [subject]
    compare: [{condition: [inpainted, aligned]}, {condition: [gated, aligned]}]

  occlusion:
    study: occlusion
    models_of: deocclusion
    test: ["synthetic:test"]
    bare_by: truth
    occluded: occluded
    restored: [gated]
