# Two short trainings of slow_network.py.
version: 1
name: slow
checkpoint_minutes: 0.000001
datasets:
  ears: {layout: synthetic, synthetic: {subjects: 4, pictures: 5, size: [32, 40]}}
recipes:
  quick: {canvas: [32, 40], epochs: 4, batch_size: 4}
experiments:
  naming:
    study: identification
    datasets: ears
    grid: {model: "slow_network:Slow", recipe: quick}
    seeds: [0, 1]
