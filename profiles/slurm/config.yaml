# Your account, partitions and GPU type go in cluster.yaml, beside this file.
executor: slurm
jobs: 100 # in the queue at once
cores: 800 # without a total, a job with more threads than any node has would wait for ever
local-cores: 2 # downloads and bookkeeping stay on the login node
retries: 2 # each asks for more memory and time, and training resumes
keep-going: true
latency-wait: 60
