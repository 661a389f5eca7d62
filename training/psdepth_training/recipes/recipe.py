"""What a training run does."""

from typing import Literal

from pydantic import Field, SerializeAsAny

from depth_core.settings import Settings

from ..augment.choices import Augmentation
from ..datasets.source import Positive, Source
from ..tasks.interface import Options, Phase

POLYNOMIAL_POWER = 0.9  # DeepLab's
SGD_MOMENTUM = 0.9
RUN_BEFORE = "the run before"  # what `start_from` is within a chain of runs


class Recipe(Settings):
    """Its options, phases and training sets have the types that the architecture's task declares."""

    architecture: str = Field(description="The network to train.")
    settings: dict[str, bool | int] = Field(
        {}, description="The network's switches. Without `grow`, the rest are those of `start_from`."
    )
    earlier_runs: tuple["Recipe", ...] = Field(
        (),
        description="Recipes, or shipped ones' names, to run first, in the folders `earlier/1` and so on. "
        "Each starts from the weights of the one before, and so does this one. With `start_from`, none is run.",
    )
    start_from: str = Field(
        "published",
        description="A checkpoint; `shipped`; `published`, for the backbone alone; or `random`, "
        "which is the default where no backbone is published. A run that resumes does not read it.",
    )
    grow: bool = Field(False, description="Let `start_from` be a smaller network. What it lacks starts at random.")
    seed: int = Field(0, ge=0, description="Decides the first weights, the order of samples and their augmentation.")
    data: tuple[SerializeAsAny[Source], ...] = Field(min_length=1, description="The sets to train on.")
    validation: tuple[Source, ...] = Field((), description="The sets to score during training.")
    without: tuple[Augmentation, ...] = Field((), description="Which of the architecture's augmentations to leave out.")
    phases: tuple[SerializeAsAny[Phase], ...] = Field(min_length=1, description="Run one after another.")
    optimiser: Literal["muon", "adam", "sgd"] = Field(
        "muon", description=f"`muon`, `adam`, or `sgd` with a momentum of {SGD_MOMENTUM}."
    )
    learning_rate: Positive = Field(description="Held after the warm-up, until the decay.")
    warmup_steps: int = Field(100, ge=0, description="Steps over which the learning rate rises.")
    decay: Literal["linear", "polynomial", "tenth"] = Field(
        "linear", description=f"`polynomial` has the power {POLYNOMIAL_POWER}; `tenth` is one drop."
    )
    decay_steps: int = Field(0, ge=0, description="The last steps, over which it decays; 0 for all.")
    weight_decay: float = Field(0.05, ge=0, description="With `muon`, decoupled and on weight matrices only.")
    gradient_limit: float = Field(2, ge=0, description="The gradient's norm is clipped to this; 0 for no limit.")
    precision: Literal["auto", "no", "fp16", "bf16"] = Field(
        "auto", description="Mixed precision: `no`, `fp16`, `bf16`, or `auto` for CUDA only."
    )
    save_every: int = Field(200, gt=0, description="Steps between saves.")
    validate_every: int = Field(2000, gt=0, description="Steps between validations. The last step is always validated.")
    options: SerializeAsAny[Options]  # In files and checkpoints, its keys stand beside the others.

    def as_stored(self) -> dict[str, object]:
        own = self.model_dump(mode="json", exclude={"options", "earlier_runs"}) | self.options.model_dump(mode="json")
        return own | {"earlier_runs": [run.as_stored() for run in self.earlier_runs]}

    @property
    def steps(self) -> int:
        return sum(phase.steps for phase in self.phases)

    def phase_at(self, step: int) -> Phase:
        for phase in self.phases:
            if step < phase.steps:
                break
            step -= phase.steps
        return phase

    def rate_at(self, step: int) -> float:
        warmup = (step + 1) / (self.warmup_steps + 1)
        remaining = (self.steps - step) / (self.decay_steps or self.steps)  # above 1 before the decay begins
        decays = {
            "linear": remaining,
            "polynomial": remaining**POLYNOMIAL_POWER,
            "tenth": 0.1 if remaining <= 1 else 1,
        }
        return self.learning_rate * min(warmup, decays[self.decay], 1)

    def continues(self, earlier: "Recipe", done: int) -> bool:
        """Whether this recipe's first `done` steps are the earlier one's. A run may be lengthened before its decay."""
        return done <= self.steps and self._history(done) == earlier._history(done)

    def _history(self, done: int) -> object:
        """All that decides the weights after so many steps."""
        fixed = self.model_dump(exclude={"phases", "decay_steps", "save_every", "validate_every", "validation"})
        steps = [(self.rate_at(step), self.phase_at(step).model_dump(exclude={"steps"})) for step in range(done)]
        return fixed, steps
