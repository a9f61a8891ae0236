"""The learner of every game file. It has no features of its own: each decision gets a network that reads its facts."""

from bluffsim.strategies.learned.learner_spec import Hyperparams, LearnerSpec

LEARNER = LearnerSpec(
    version=1,
    heads=(),
    hyperparams=lambda rules: Hyperparams(
        600,
        learning_rate=0.005,
        entropy_coef=(0.2, 0.02),
        magnet_coef=0.7,
        magnet_rate=0.06,
        bootstrap_weight=0.05,
        early_magnet_rate=0.15,
    ),
)
