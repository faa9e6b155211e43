# What reruns is auricle's to decide, with or without this profile; see docs/architecture.md.
rerun-incomplete: true
