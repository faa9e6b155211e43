# auricle: ear-recognition studies from images to tables. Settings: config/README.md.


include: "workflow/Snakefile"


# An include leaves the default target as it was.
workflow.default_target = "all"
