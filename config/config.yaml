# The demo: every stage of the three papers on synthetic ears, in minutes. It needs no dataset.
# Its networks and images are as small as still lets them learn, so don't take its settings over.
version: 1
name: demo
threads: 1 # its jobs are small, and finish sooner side by side

datasets:
  synthetic:
    layout: synthetic
    synthetic: {subjects: 24, pictures: 6, size: [96, 132]}
    parts: {test: {mod: [3, 0]}, validation: {mod: [6, 1]}, train: rest}
  synthetic_closed: # enough images of each person for a VGG that starts from nothing
    layout: synthetic
    synthetic: {subjects: 6, pictures: 24, size: [48, 66], accessory_rate: 0, seed: 3}
  synthetic_wide:
    layout: synthetic
    synthetic: {subjects: 1, pictures: 1, size: [400, 176], seed: 1}
  synthetic_few:
    layout: synthetic
    synthetic: {subjects: 6, pictures: 1, accessory_rate: 0.6, seed: 2}

tools:
  finder: {kind: ear_detector, scales: [0.7]}
  sides: {kind: mirror_probe, fit_on: ["synthetic:train"], pictures: 24, canvas: [64, 96]}
  quick_sam: {kind: sam2, square: 512, bfloat16: true}
  ears:
    kind: student
    teacher: quick_sam
    fit_on: ["synthetic:train"]
    pictures: 8
    canvas: [48, 64]
    training: {epochs: 70, batch_size: 8, weight_decay: 0, warmup_epochs: 0}

  owl: {kind: zero_shot, bfloat16: true}
  yolo: &learner
    kind: yolo
    teacher: owl
    ears: ears
    fit_on: ["synthetic:train"]
    condition: aligned
    pictures: 10
    bare_by: truth
    bare_pictures: 24
    composites: 128
    canvas: [64, 96]
    threshold: 0.03 # so short a training leaves its scores low
  chain: {kind: detect_and_segment, detectors: [yolo, owl], dilation: 4, square: 512, bfloat16: true}
  masker:
    <<: *learner
    kind: fast_masker
    teacher: chain
    threshold: 0.5
    canvas: [48, 64]
    training: {epochs: 5, batch_size: 10, learning_rate: 0.003}
  painter:
    kind: ear_diffusion
    fit_on: ["synthetic:train"]
    condition: aligned
    bare_by: truth
    canvas: [24, 32]
    training: {epochs: 12, batch_size: 16, learning_rate: 0.003, warmup_epochs: 0, clip_norm: null}
  truth: {kind: given_accessory_masks}

conditions:
  located: {from: raw, step: locate, box: finder}
  cropped: {from: raw, step: crop, mask: ears}
  aligned: {from: raw, step: align, mask: ears}
  inpainted_by_chain: {from: aligned, step: opencv, mask: chain, guard: true}
  gated: {from: aligned, step: diffusion, model: painter, steps: 1, mask: masker, gate: {}}
  occluded: {from: aligned, step: occlude, mask: ears}

recipes:
  probe: {strategy: probe, canvas: [56, 84], normalize: model}
  scratch:
    strategy: scratch
    canvas: [16, 24]
    epochs: 10
    batch_size: 22
    learning_rate: 0.01
    schedule: cosine
    augmentation: null
  cosface:
    canvas: [56, 84]
    epochs: 5
    batch_size: 24
    optimizer: adamw
    learning_rate: 0.0003
    schedule: linear
    warmup_epochs: 1
    fit: stretch
    normalize: model
    augmentation: null
    refine: {}

experiments:
  # The ensembles paper: do several networks name a person better than one?
  ensembles:
    study: identification
    datasets: [synthetic_closed]
    grid: {model: [vgg11], recipe: [scratch], condition: [cropped]}
    ensembles:
      both: [vgg11, {model: "timm:resnet18.a1_in1k", recipe: probe}]
    compare: [{model: [both, vgg11]}]
    gradcam: [vgg11]
    timing: {models: [vgg11], canvas: [32, 48], batch_size: 2, batches: 1}

  # The overlap paper: do overlapping patches help a ViT?
  overlap:
    study: verification
    train: "synthetic:train"
    validation: "synthetic:validation"
    test: ["synthetic:test"]
    sides: sides
    grid: {model: [vit_t_p28_s14, vit_t_p28_s28], recipe: [cosface], condition: [aligned]}
    compare: [{model: [vit_t_p28_s14, vit_t_p28_s28]}]

  # The de-occlusion paper: does removing accessories help?
  deocclusion:
    study: verification
    train: "synthetic:train"
    test: ["synthetic:test"]
    sides: sides
    grid: {model: [vit_t_p28_s28], recipe: [cosface], condition: [aligned]}
    test_conditions: [aligned, gated]
    protocols: [subject]
    compare: [{condition: [gated, aligned]}]
  occlusion:
    study: occlusion
    models_of: deocclusion
    test: ["synthetic:test"]
    bare_by: truth
    occluded: occluded
    restored: [gated]
  accessories:
    study: preparation
    datasets: [synthetic_few]
    conditions: [inpainted_by_chain]
    truth: truth

  locating: {study: preparation, datasets: [synthetic_wide], conditions: [located]}

titles:
  ensembles: Ensembles
  overlap: Overlapping patches
  deocclusion: Removing accessories
  occlusion: Drawn-on accessories
  accessories: The published chain
  locating: Whole heads
  both: VGG-11 with ResNet-18
