"""psdepth soak."""

import math
from argparse import Namespace

from depth_core.errors import InputError

from ..soak.rounds import run_rounds


def soak(options: Namespace) -> None:
    if not 0 < options.minutes < math.inf:
        raise InputError("--minutes must be above 0")
    faults = []
    for outcome in run_rounds(60 * options.minutes):
        print(outcome.summary())
        faults += outcome.faults()
    if faults:
        raise ChildProcessError("; ".join(faults))
