# A second week: more data, a start from last week's model, a swept option of the network, and a
# teacher. The top of first_week.yaml says how to make the two exported folders. Then `auricle run`.
version: 1
name: second_week

datasets:
  spring:
    layout: synthetic
    synthetic: {subjects: 32, pictures: 8, size: [64, 96], seed: 1}
    parts: {test: {mod: [4, 0]}, train: rest}
  # Other people. If real datasets share subjects, give both the same name under `people`.
  autumn:
    layout: synthetic
    synthetic: {subjects: 24, pictures: 8, size: [64, 96], seed: 2}

recipes:
  continued: &continued
    start_from: last_week # with its projection and its `fit`
    canvas: [48, 64]
    classes: subject
    cosface: {scale: 24, margin: 0.2, sample_rate: 1}
    epochs: 4
    batch_size: 32
    optimizer: adamw
    learning_rate: 0.001
    schedule: cosine
    augmentation: {min_area: 0.85, rotation: 15, blur_chance: 0, noise: 0}
  taught: {<<: *continued, teacher: ensemble}

experiments:
  second:
    study: verification
    train: ["spring:train", autumn]
    test: "spring:test" # `spring:train` would stop the run, even without it in `train`
    protocols: subject
    grid:
      model: "timm:resnet18.a1_in1k"
      recipe: [continued, taught]
      model_options.output_stride: [32, 16]
    compare: {recipe: [taught, continued]}
