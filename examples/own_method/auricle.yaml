# Every way to bring a method of your own. In a copy of this folder:
#   python make_inputs.py && auricle run
version: 1
name: own

datasets:
  ears:
    layout: manifest
    path: ears
    parts: {test: {mod: [2, 0]}, train: rest}

embeddings:
  thumbnails: {folders: {ears: thumbnails}}

tools:
  outlines: {kind: given_masks}

conditions:
  plain_background:
    step: "my_code:HideBackground"
    mask: outlines
    options: {colour_file: colour.txt}
    depends: [colour.txt]
    env: my_env.yaml
  equalised: {step: given, folders: {ears: equalised}}

recipes:
  quick: {canvas: [48, 64], epochs: 3, batch_size: 8, optimizer: adamw, learning_rate: 0.002}

experiments:
  naming:
    study: identification
    datasets: [ears]
    grid: {model: ["timm:test_resnet", "given:thumbnails"], recipe: [quick]}

  pairing:
    study: verification
    train: "ears:train"
    test: ["ears:test"]
    protocols: [subject]
    grid: {model: ["my_code:small_network", "given:thumbnails"], recipe: [quick]}
    test_conditions: [raw, plain_background, equalised]
    ensembles:
      both: ["my_code:small_network", {model: "given:thumbnails", weight: 3}]
    compare:
      - model: ["my_code:small_network", "given:thumbnails"]
      - model: [both, "given:thumbnails"]
      - condition: [plain_background, raw]
