# What auricle needs to know about your cluster. null leaves the choice to SLURM.
account: null
partition: null # for jobs without a GPU
gpu_partition: null # by default the same
gpu_type: null # such as a100
gpu_teraflops: 40 # its sustained rate in half precision, which sets each training's time

# No job asks for more than this, even on a retry.
max_threads: 8
max_memory_gb: 64
max_hours: 48

cuda: "12.9" # the newest that the GPU nodes' driver supports; `nvidia-smi` shows it
