# Tables, figures and the page.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - numpy=2.4.6
  - pandas=3.0.6
  - pillow=12.3.0
  - pyarrow=25.0.0
  - pydantic=2.14.1
  - pyyaml=6.0.3
  - scipy=1.17.1
  - threadpoolctl=3.7.0
  - tqdm=4.70.1
  - filelock=4.2.0
  - requests=2.34.2
  - charset-normalizer=3.5.2
  - jinja2=3.1.6
  - matplotlib-base=3.11.2
  - pip=26.2.1
  - pip:
      - opencv-python-headless==5.1.0.95
      - anyascii==0.3.3
