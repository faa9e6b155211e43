usage:
  mandatory-flags:
    desc: auricle must be installed beside Snakemake. The flag runs one GPU job at a time.
    flags: --resources gpu=1
  software-stack-deployment:
    conda: true
    apptainer: false
    apptainer+conda: false
  report: true
