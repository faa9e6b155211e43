# Every rule once or twice, on a few small images and without a network.
version: 1
name: tiny
device: cpu
datasets:
  ears:
    layout: synthetic
    synthetic: {subjects: 9, pictures: 6, size: [48, 64]}
    parts: {test: {mod: [3, 0]}, validation: {subjects: ["001", "004"]}, train: rest}
    shards: 1
weights: {"timm:test_resnet": weights.safetensors}
tools:
  truth: {kind: given_masks}
  sides: {kind: mirror_probe, model: "timm:test_resnet", canvas: [48, 64], stage: 2, fit_on: "ears:train"}
  student:
    kind: student
    teacher: truth
    fit_on: "ears:train"
    model: "timm:test_resnet"
    canvas: [48, 64]
    training: {epochs: 30, batch_size: 12, optimizer: adamw, learning_rate: 0.005, schedule: cosine}
  worn: {kind: given_accessory_masks}
  masker:
    kind: fast_masker
    teacher: worn
    ears: student
    fit_on: "ears:train"
    condition: aligned
    composites: 100
    model: "timm:test_resnet"
    canvas: [48, 64]
    training: {epochs: 8, batch_size: 12, optimizer: adamw, learning_rate: 0.005, schedule: cosine}
  painter:
    kind: ear_diffusion
    fit_on: "ears:train"
    condition: aligned
    bare_by: worn
    canvas: [16, 24]
    width: 8
    training: {epochs: 2, batch_size: 8, optimizer: adamw, learning_rate: 0.001}
conditions:
  aligned: {from: raw, step: align, mask: student}
  occluded: {from: aligned, step: occlude, mask: student}
  gated: {from: aligned, step: diffusion, model: painter, steps: 2, mask: masker, gate: {}}
recipes:
  probe: {strategy: probe, canvas: [48, 64]}
  scratch: {canvas: [16, 16], epochs: 1}
  frozen: {strategy: frozen, canvas: [48, 64]}
  cosface:
    {epochs: 1, batch_size: 12, optimizer: adamw, learning_rate: 0.0003, augmentation: null, refine: {}}
experiments:
  naming:
    study: identification
    datasets: ears
    grid: {model: "timm:test_resnet", recipe: probe}
    seeds: [0]
    committees: {both: ["timm:test_resnet", {model: vgg11, recipe: scratch}]}
    gradcam: "timm:test_resnet"
    timing: {models: vgg11, canvas: [16, 16], batch_size: 2, batches: 1}
    compare: {model: [both, "timm:test_resnet"]}
    breakdowns: side
  pairing:
    study: verification
    train: "ears:train"
    validation: "ears:validation"
    test: "ears:test"
    sides: sides
    grid: {model: vit_t_p56_s28, recipe: cosface, condition: aligned}
    breakdowns: [side, size, hair]
    test_conditions: [aligned, gated]
    committees:
      pair:
        - {model: vit_t_p56_s28, recipe: cosface, condition: aligned, weight: 2}
        - {model: "timm:test_resnet", recipe: frozen, condition: raw}
  hiding:
    {study: occlusion, models_of: pairing, test: "ears:test", bare_by: worn, occluded: occluded, restored: gated}
