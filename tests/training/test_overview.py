import numpy as np
import torch

from intaglio.inference.networks.overview import Classifier
from intaglio.training.overview import fit_classifier
from intaglio.training.run import TrainingRun


def test_a_short_training_keeps_what_a_long_one_taught(tmp_path):
    torch.manual_seed(0)
    classifier = Classifier(8)
    classes = np.arange(300) % 3
    features = 50 + torch.randn(300, 8) + 6 * torch.eye(8)[classes]

    def right():
        return (classifier.eval()(features).argmax(dim=1).numpy() == classes).mean()

    fit_classifier(TrainingRun([], None, tmp_path, tmp_path, effort=0.5), classifier, features, classes)
    assert right() > 0.95
    short = TrainingRun([], None, tmp_path, tmp_path / "again", start=object(), effort=0.02)
    fit_classifier(short, classifier, features[:9], (classes[:9] + 1) % 3)
    assert right() > 0.95
