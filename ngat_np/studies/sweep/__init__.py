"""Many runs, resumable: `ng.sweep`, and under it what `reproduce`, the search and `auto` share."""

from ngat_np.studies.sweep.grid import sweep
from ngat_np.studies.sweep.jobs import Bench, Job
from ngat_np.studies.sweep.results import Results
from ngat_np.studies.sweep.workers import run_missing

__all__ = ["Bench", "Job", "Results", "run_missing", "sweep"]
