# Downloads, image sets and scoring.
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
  - huggingface_hub=1.32.0
  - python-libarchive-c=5.3
  - requests=2.34.2
  - charset-normalizer=3.5.2
  - packaging=25.0
  - pooch=1.9.0
  - tenacity=9.2.1
  - pip=26.2.1
  - pip:
      - pillow-heif==1.8.1 # its wheels hold GPL code; later ones would replace our pillow
      - opencv-python-headless==5.1.0.95
      - rarfile==4.5
      - faiss-cpu==1.16.1
      - imagehash==4.3.2
