# EarVN1.0 with an open split: test subjects are never trained on, by models or by tools.
# It has no side labels, so this config needs AMI as well.
version: 1
name: earvn
run: [geometry, side_tool, pretrained, overlap, deocclusion, occlusion]

datasets:
  ami:
    layout: ami
    parts: {unseen: {mod: [4, 0]}, tools: rest}
  earvn:
    layout: earvn
    parts: {test: {mod: [4, 0]}, validation: {mod: [8, 2]}, train: rest}
  # The ears that config/london.yaml's locator cuts out; see docs/results.md.
  london_ears:
    layout: pattern
    pattern: '(?P<subject>\d+)_\d+'
    people: london # whose numbers say nothing about EarVN1.0's
    parts: {locator: {between: [2, 82]}, test: rest}

tools:
  sides: {kind: mirror_probe, fit_on: ["ami:tools", "earvn:train"], pictures: 500}
  ears:
    kind: student
    teacher: sam2
    fit_on: ["ami:tools", "earvn:train"]
    pictures: 150
    canvas: [64, 96]

  # Accessories. Thresholds are chosen on the validation subjects; see docs/deocclusion.md.
  owl: {kind: zero_shot}
  yolo:
    kind: yolo
    teacher: owl
    ears: ears
    fit_on: "earvn:train"
    condition: aligned
    pictures: 900
    composites: 4000
    threshold: 0.126
  sure_owl: {kind: zero_shot, threshold: 0.016} # beside YOLOv10, it must raise fewer false alarms
  chain: {kind: detect_and_segment, detectors: [yolo, sure_owl]}
  masker:
    kind: fast_masker
    teacher: chain
    ears: ears
    fit_on: "earvn:train"
    condition: aligned
    pictures: 400
    bare_by: yolo
    composites: 4000
    threshold: 0.86
  painter:
    {kind: ear_diffusion, fit_on: "earvn:train", condition: aligned, pictures: 3000, bare_by: yolo}

conditions:
  aligned: {from: raw, step: align, mask: ears}
  # On the validation subjects, the diffusion model gives a higher AUC than OpenCV.
  inpainted: &inpainted
    {from: aligned, step: diffusion, model: painter, steps: 1, mask: masker, guard: true}
  gated: {<<: *inpainted, gate: {min_confidence: 0.7, min_area: 0.03}}
  occluded: {from: aligned, step: occlude, mask: ears}
  blanked: {from: aligned, step: blank, mask: masker, guard: true}
  smeared: {from: aligned, step: opencv, mask: masker, guard: true}
  hidden: {step: hide_ear}
  height_48: {step: low_resolution, height: 48}
  height_24: {step: low_resolution, height: 24}
  height_12: {step: low_resolution, height: 12}

recipes:
  # The de-occlusion paper's recipe. The overlap paper's takes two such batches for a step.
  cosface: &cosface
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
  cosface_256: {<<: *cosface, accumulate: 2}
  cosface_short: {<<: *cosface, epochs: 1, warmup_epochs: 0.1}
  fine_tuned: &fine_tuned
    strategy: fine_tuning
    canvas: [64, 96]
    fit: stretch
    normalize: model
    classes: subject
    projection: 256
    cosface: {scale: 24, margin: 0.2, sample_rate: 1}
    epochs: 5
    batch_size: 64
    optimizer: adamw
    learning_rate: 0.002
    weight_decay: 0.05
    schedule: cosine
    warmup_epochs: 0.3
    augmentation: {min_area: 0.85, rotation: 15, crop: 0.25, blur_chance: 0, noise: 0, hue: 0.02}
  refined: &refined {<<: *fine_tuned, refine: {}} # the same trained networks
  larger: {<<: *refined, canvas: [96, 128]}
  # For ConvNeXt. With a GPU, raise `canvas` and `epochs` first.
  recogniser: &recogniser
    <<: *fine_tuned
    canvas: [96, 128]
    grow_from: 0.67
    epochs: 8
    learning_rate: 0.0004
    head_learning_rate: 0.002
    layer_decay: 0.85
    drop_path: 0.1
    mixed_precision: true
    fast_depthwise: true
    validate_every: 1
    refine: {before_projection: true, whitening: 0.1}
  # The members of the strongest system, and the small network that learns from it.
  dino:
    <<: *fine_tuned
    canvas: [84, 112]
    epochs: 4
    learning_rate: 0.00005
    head_learning_rate: 0.002
    layer_decay: 0.9
    clip_norm: 1
    warmup_epochs: 0.2
    mixed_precision: true
    refine: {before_projection: true, whitening: 0.1}
  convnext: {<<: *recogniser, canvas: [64, 96], grow_from: 1, epochs: 3, validate_every: null}
  frozen: {strategy: frozen, canvas: [84, 112], fit: stretch, normalize: model}
  student:
    <<: *fine_tuned
    teacher: earvn_ensemble
    canvas: [96, 128]
    grow_from: 0.67
    epochs: 7
    mixed_precision: true
    refine: {}
  classifier:
    <<: *recogniser
    epochs: 12
    projection: null
    refine: null
    label_smoothing: 0.1
    validation_fraction: 0.04

experiments:
  geometry: {study: preparation, datasets: [earvn], conditions: [aligned]}
  # Fits the side tool for `auricle prepare`, without running it over all of EarVN1.0.
  side_tool: {study: preparation, datasets: [ami], tools: [sides]}

  overlap: &open_split
    study: verification
    train: "earvn:train"
    validation: "earvn:validation"
    test: ["earvn:test"]
    sides: sides
    breakdowns: [gender, size]
    grid: {model: &vits [vit_t_p28_s14, vit_t_p28_s28, vit_t_p16_s16], recipe: [cosface_short]}
    compare:
      - model: [vit_t_p28_s14, vit_t_p28_s28]
      - model: [vit_t_p28_s14, vit_t_p16_s16]

  pretrained:
    <<: *open_split
    protocols: [subject]
    grid:
      model: [&resnet "timm:resnet18.a1_in1k"]
      recipe: [refined, larger]
      condition: [raw, aligned]
    ensembles:
      committee:
        - {model: *resnet, recipe: refined, condition: raw}
        - {model: *resnet, recipe: refined, condition: aligned}
        - {model: *resnet, recipe: larger, condition: raw}
        - {model: *resnet, recipe: larger, condition: aligned}
    compare: [{model: [committee, *resnet]}]

  # A stronger single network. Put `run=recogniser` after `--config`.
  recogniser:
    study: verification
    train: "earvn:train"
    validation: "earvn:validation"
    test: ["earvn:test"]
    protocols: [subject]
    grid: {model: [&convnext "timm:convnext_tiny.fb_in22k"], recipe: [recogniser]}
  # Two families of networks, fused. Put `run=strongest` after `--config`.
  strongest:
    study: verification
    train: "earvn:train"
    validation: "earvn:validation"
    test: &three_sets ["earvn:test", ami, "london_ears:test"]
    protocols: [subject]
    grid: {model: [dinov2_small], recipe: [dino]}
    ensembles:
      fused: [{model: dinov2_small, recipe: dino, weight: 3}, {model: *convnext, recipe: convnext}]
    compare: [{model: [fused, dinov2_small]}]
  # After `auricle export results/earvn strongest/fused -o earvn_ensemble`.
  distilled:
    study: verification
    train: "earvn:train"
    validation: "earvn:validation"
    test: *three_sets
    protocols: [subject]
    grid: {model: [*resnet], recipe: [student]}
  # What those other sets give without training on ears, without shape, and without the ear.
  controls: &controls
    study: verification
    train: "earvn:train"
    test: [ami, "london_ears:test"]
    protocols: [subject]
    grid: {model: [dinov2_small, colour_histogram_32], recipe: [frozen]}
  hidden_ear:
    <<: *controls
    grid: {model: [dinov2_small], recipe: [dino]}
    test_conditions: [hidden]
  # The same ConvNeXt on all 164 people, with 60% of each one's images for training.
  closed_set:
    study: identification
    datasets: [earvn]
    grid: {model: [*convnext], recipe: [classifier]}

  deocclusion:
    <<: *open_split
    grid: {model: [*resnet], recipe: [fine_tuned], condition: [raw, aligned]}
    validation: null
    protocols: [subject]
    breakdowns: []
    test_conditions: [raw, aligned, inpainted, gated]
    compare:
      - condition: [aligned, raw]
      - condition: [inpainted, aligned]
      - condition: [gated, aligned]

  occlusion:
    study: occlusion
    models_of: deocclusion
    test: ["earvn:validation", "earvn:test"]
    bare_by: yolo
    occluded: occluded
    restored: [blanked, smeared, inpainted, gated]

  # The protocols beyond all pairs. Put `"run=[protocols,robustness]"` after `--config`.
  protocols:
    <<: *open_split
    grid: {model: [*resnet], recipe: [refined]}
    protocols: [subject]
    breakdowns: []
    compare: []
    search: {images: 5}
    pairs: {left_right: {column: side, take: different}, same_side: {column: side, take: same}}
    fairness: gender
    errors: true
  robustness:
    study: verification
    train: "earvn:train"
    test: ["earvn:test"]
    protocols: [subject]
    grid: {model: [*resnet], recipe: [refined]}
    test_conditions: [raw, height_48, height_24, height_12]

  # The papers' two claims with their full recipe, in hours on a CPU. To run one of these, put
  # `run=overlap_claim` or the like among the values after `--config`.
  overlap_claim:
    <<: *open_split
    grid: {model: [vit_t_p56_s28, vit_t_p56_s56], recipe: [cosface_256]}
    compare: [{model: [vit_t_p56_s28, vit_t_p56_s56]}]
  inpainting_claim:
    <<: *open_split
    grid: {model: [vit_t_p56_s56], recipe: [cosface_256], condition: [aligned, inpainted]}
    compare: [{condition: [inpainted, aligned]}]

  # For a GPU.
  overlap_full:
    <<: *open_split
    grid: {model: *vits, recipe: [cosface], condition: [raw, aligned]}
    seeds: [0, 1, 2, 3, 4]
