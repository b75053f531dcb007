import numpy as np
import torch
from skimage import data

from intaglio.checks.deepqd import overview_of
from intaglio.folders import SHIPPED
from intaglio.inference.bundle import Bundle
from intaglio.inference.networks.overview import Classifier
from intaglio.inference.torch_runtime import load_module
from intaglio.training.loop import tensor
from intaglio.training.overview import fit_classifier, served_encoder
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


def test_the_classifier_learns_from_the_features_that_serving_gives_it(tmp_path):
    """PyTorch's unrounded features would move these logits by tenths."""
    bundle, frames = (
        Bundle(SHIPPED / "bundle"),
        np.stack([overview_of(data.coffee()), overview_of(data.chelsea())]),
    )
    module = load_module(bundle, "overview")
    features = tensor(served_encoder(TrainingRun([], None, tmp_path, tmp_path), module, frames)(frames))
    logits = module.to(features.device).classifier(features).detach().cpu()
    np.testing.assert_allclose(logits, bundle.network("overview", "auto")(frames), atol=0.02)
