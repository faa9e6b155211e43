# auricle: ear-recognition studies from images to tables. Settings: config/README.md.


include: "workflow/Snakefile"
