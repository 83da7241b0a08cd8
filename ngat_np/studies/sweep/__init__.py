"""Many runs, resumable: `ng.sweep`, and under it what `reproduce` and the search share."""

from ngat_np.studies.sweep.grid import sweep
from ngat_np.studies.sweep.jobs import Job, Runner
from ngat_np.studies.sweep.results import Results
from ngat_np.studies.sweep.workers import run_missing

__all__ = ["Runner", "Job", "Results", "run_missing", "sweep"]
