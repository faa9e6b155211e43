# auricle: ear-recognition studies from pictures to tables. Settings: config/README.md.

from snakemake.utils import min_version

min_version("9.27")

# Snakemake would merge --configfile into the demo's settings, so those load only without one.
if not workflow.overwrite_configfiles:

    configfile: f"{workflow.basedir}/config/config.yaml"


include: "workflow/rules/common.smk"
include: "workflow/rules/resources.smk"
include: "workflow/rules/gpu.smk"
include: "workflow/rules/download.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/geometry.smk"
include: "workflow/rules/deocclusion.smk"
include: "workflow/rules/occlusion.smk"
include: "workflow/rules/own.smk"
include: "workflow/rules/identification.smk"
include: "workflow/rules/verification.smk"
include: "workflow/rules/report.smk"


onstart:
    check_before_work()


rule all:
    default_target: True
    input:
        rules.report.output,


onsuccess:
    announce_results()


onerror:
    explain_failures()
