# A job's settings and its stage's version are in its path, so editing code or an environment
# reruns nothing. Only the tables and the report have a parameter that can change.
rerun-triggers: [mtime, params]
rerun-incomplete: true
