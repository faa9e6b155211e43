# Identification on the real AMI database, with backbones whose weights anyone can download.
version: 1
name: ami
run: [committee, controls, geometry]

datasets:
  ami:
    layout: ami
    # Only tools use these parts. Masks are judged on the subjects that they never saw.
    parts: {unseen: {mod: [4, 0]}, tools: rest}

tools:
  sides: {kind: mirror_probe, fit_on: ["ami:tools"]}
  sam2: {kind: sam2, bfloat16: true}
  ears:
    kind: student
    teacher: sam2
    fit_on: ["ami:tools"]
    pictures: 150
    training: {mixed_precision: true}

conditions:
  cropped: {from: raw, step: crop, mask: ears, margin: 0.05}
  aligned: {from: raw, step: align, mask: ears}
  hidden: {from: raw, step: hide_ear}

recipes:
  # Each split's training images choose the stage, grid, penalty and temperature.
  probe:
    strategy: probe
    canvas: [98, 140]
    normalize: model
    fill: [124, 116, 104] # ImageNet's mean
    probe: {mirror: true, augmented_copies: 2, same_copies: true, bfloat16: true}
    augmentation:
      {rotation: 15, crop: 0.3, blur_chance: 0, noise: 0, contrast: 0.2, saturation: 0.1, hue: 0}
    per_model: # recoloured copies would weaken a control that has only colours
      colour_histogram: {probe: {augmented_copies: 0, same_copies: false, bfloat16: false}}
  # The paper's recipe, but stopped early and with the plain chain of augmentations.
  scratch_short: {strategy: scratch, epochs: 20}

experiments:
  committee:
    study: identification
    datasets: [ami]
    grid:
      model: [dinov2_small, "timm:resnet18.a1_in1k", "timm:resnet50.a1_in1k"]
      recipe: [probe]
      condition: [raw, cropped]
    seeds: [0, 1, 2]
    ensembles:
      committee: [dinov2_small, "timm:resnet18.a1_in1k", "timm:resnet50.a1_in1k"]
    gradcam: [dinov2_small]
    timing: {batches: 2}

  # How much of a score isn't the ear, and what fixed descriptors reach.
  controls:
    study: identification
    datasets: [ami]
    grid:
      model: ["timm:resnet18.a1_in1k", colour_histogram, lbp, hog]
      recipe: [probe]
      condition: [raw, hidden]
    seeds: [0, 1, 2]

  # So that `auricle prepare` can find sides and align with this run's tools.
  geometry: {study: preparation, datasets: [ami], conditions: [aligned], tools: [sides]}

  # For this one, put `run=vgg_from_scratch` among the values after `--config`.
  vgg_from_scratch:
    study: identification
    datasets: [ami]
    grid: {model: [vgg11], recipe: [scratch_short]}
    gradcam: [vgg11]
