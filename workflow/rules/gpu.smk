# Environments that can use a GPU, and saying so when one machine runs on its CPU instead.

from auricle.runtime.conda_envs import with_cuda
from auricle.gpu import has_nvidia_driver, why_no_gpu_for
from auricle.hardware import no_cuda

GPU_OBSTACLES = []  # at most one
WANTS_LOCAL_GPU = IS_LOCAL and CONFIG.device != "cpu" and workflow.is_main_process

if not IS_LOCAL and USES_GPU:
    # Environments are built on the login node, where conda would see no GPU and leave CUDA out.
    os.environ.setdefault("CONDA_OVERRIDE_CUDA", CLUSTER.cuda)


@cache
def network_environment(name):
    file = ROOT / "envs" / f"{name}.yaml"
    if USES_CONDA and USES_GPU and (not IS_LOCAL or has_nvidia_driver()):
        file = with_cuda(file, None if IS_LOCAL else CLUSTER.cuda)
    return str(file)


def note_gpu_obstacle(python):
    GPU_OBSTACLES.extend(filter(None, [why_no_gpu_for(python)]))
    if GPU_OBSTACLES and CONFIG.device == "auto" and (has_gpu_driver() or not DISPLAY):
        print(gpu_notice(), file=sys.stderr)


def gpu_notice():
    return f"This run uses the CPU, not a GPU. {GPU_OBSTACLES[0]}"


def check_gpu(due):
    """Before any work. Only now do conda's environments exist."""
    networks = [
        job
        for job in due
        if "config" in job.params.keys() and not job.rule.name.startswith("download")
    ]
    if networks and WANTS_LOCAL_GPU and USES_CONDA and USES_GPU:
        note_gpu_obstacle(Path(networks[0].conda_env.address, "bin/python"))
    if networks and GPU_OBSTACLES and CONFIG.device == "cuda":
        raise no_cuda(GPU_OBSTACLES[0])


def repeat_gpu_notice():
    if GPU_OBSTACLES and CONFIG.device == "auto":
        atexit.register(print, gpu_notice(), file=sys.stderr)


if WANTS_LOCAL_GPU and not workflow.output_settings.dryrun and not (USES_CONDA and USES_GPU):
    note_gpu_obstacle(sys.executable)
