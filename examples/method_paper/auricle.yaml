# A whole method paper: a new loss against the three built-in ones. Each gets its learning rate
# chosen on validation subjects, and three seeds. Start it with `auricle run` in this folder,
# and then compile paper.tex.
version: 1
name: method

datasets:
  ears:
    # For real ears, write `layout: ami` or that of your own data, add its `path`, and delete the
    # line `synthetic`.
    layout: synthetic
    synthetic: {subjects: 48, pictures: 8, size: [64, 96]}
    parts: {test: {mod: [4, 0]}, validation: {mod: [4, 2]}, train: rest}

recipes:
  cosface: &shared
    strategy: fine_tuning
    canvas: [48, 64]
    fit: stretch
    normalize: model
    classes: subject
    projection: 128
    epochs: 4
    batch_size: 32
    optimizer: adamw
    schedule: cosine
    warmup_epochs: 0.5
    augmentation: {min_area: 0.85, rotation: 15, crop: 0.25, blur_chance: 0, noise: 0}
    validate_every: 1
    keep_best: true
    cosface: {scale: 24, margin: 0.2, sample_rate: 1}
  arcface: {<<: *shared, loss: arcface, arcface: {scale: 24, margin: 0.25}}
  adaface: {<<: *shared, loss: adaface, adaface: {scale: 24, margin: 0.2}}
  two_centres: {<<: *shared, loss: "my_loss:TwoCentres", loss_options: {scale: 24, margin: 0.2}}

experiments:
  losses:
    study: verification
    train: "ears:train"
    validation: "ears:validation"
    test: "ears:test"
    protocols: subject
    grid:
      model: "timm:resnet18.a1_in1k"
      recipe: [cosface, arcface, adaface, two_centres]
      learning_rate: [3e-4, 2e-3]
    seeds: [0, 1, 2]
    choose: {by: auc, for_each: recipe}
    baseline: cosface
    published:
      model: ViT-T p28 s14
      metrics: {auc: 0.7838}
      protocol: It was trained on UERC2023 and tested on all of EarVN1.0, which are other ears than ours.
      citation:
        key: arun2025
        authors: ["Arun, Deeksha", "Ozturk, Kagan", "Bowyer, Kevin W.", "Flynn, Patrick"]
        title: Improved Ear Verification with Vision Transformers and Overlapping Patches
        venue: arXiv:2503.23275
        year: 2025
    figures:
      det: {curve: det, models: [cosface, arcface, adaface, two_centres]}

titles:
  "timm:resnet18.a1_in1k": ResNet-18
  losses: Four losses
  cosface: CosFace
  arcface: ArcFace
  adaface: AdaFace
  two_centres: Two centres
