# Last week's work, which auricle.yaml builds on. Run it and export its two systems first:
#
#   auricle run --configfile first_week.yaml
#   auricle export results/first_week timm:resnet18.a1_in1k/small -o last_week
#   auricle export results/first_week both -o ensemble
version: 1
name: first_week

datasets:
  spring:
    layout: synthetic
    synthetic: {subjects: 32, pictures: 8, size: [64, 96], seed: 1}
    parts: {test: {mod: [4, 0]}, train: rest}

recipes:
  small: &small
    strategy: fine_tuning
    canvas: [32, 48]
    fit: stretch
    classes: subject
    projection: 128
    cosface: {scale: 24, margin: 0.2, sample_rate: 1}
    epochs: 6
    batch_size: 32
    optimizer: adamw
    learning_rate: 0.002
    schedule: cosine
    augmentation: {min_area: 0.85, rotation: 15, blur_chance: 0, noise: 0}
  large: {<<: *small, canvas: [64, 96]}

experiments:
  first:
    study: verification
    train: "spring:train"
    test: "spring:test"
    protocols: subject
    grid: {model: &resnet "timm:resnet18.a1_in1k", recipe: [small, large]}
    ensembles:
      both: [{model: *resnet, recipe: small}, {model: *resnet, recipe: large}]
