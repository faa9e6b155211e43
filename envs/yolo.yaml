# Training and running YOLOv10. ultralytics is under the AGPL, and stays in here.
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
  - packaging=25.0
  - pooch=1.9.0
  - tenacity=9.2.1
  - matplotlib-base=3.11.2
  - pytorch=2.13.0
  - safetensors=0.8.0
  - torchvision=0.28.0
  - pip=26.2.1
  - pip:
      - ultralytics-opencv-headless==8.4.190
      - opencv-python-headless==5.1.0.95
      - rarfile==4.5
