channels: [conda-forge, nodefaults]
dependencies: [python=3.11, numpy=2.4.6]
