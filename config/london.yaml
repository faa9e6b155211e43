# Teaches a small ear detector on whole-head photos of the Face Research Lab London Set.
version: 1
name: london

datasets:
  london:
    layout: manifest
    max_side: 2048
    parts: {fit: {between: [2, 82]}, test: rest} # 26 people each

tools:
  teacher: {kind: ear_detector}
  locator: {kind: ear_locator, teacher: teacher, fit_on: "london:fit"}

conditions:
  located: {from: raw, step: locate, box: locator}

experiments:
  locating: {study: preparation, datasets: [london], conditions: [located]}
