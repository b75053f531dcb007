import pytest
import torch

from intaglio.training.loop import fit, tensor
from intaglio.training.run import TrainingRun


def trained(work, stop_at=None, **options):
    def progress(what, done, total):
        if done == stop_at:
            raise KeyboardInterrupt

    torch.manual_seed(0)
    module = torch.nn.Linear(3, 1)
    run = TrainingRun([], None, work, work, progress=progress)

    def loss(rng):
        inputs = tensor(rng.normal(size=(8, 3))).float().cpu()
        return ((module(inputs) - inputs.sum(dim=1, keepdim=True)) ** 2).mean()

    fit(run, "line", module, loss, steps=200, learning_rate=0.05, **options)
    return module.weight.detach()


def test_an_interrupted_run_resumes_to_the_same_weights(tmp_path):
    undisturbed = trained(tmp_path / "first")
    assert undisturbed.tolist()[0] == pytest.approx([1, 1, 1], abs=0.02)
    with pytest.raises(KeyboardInterrupt):
        trained(tmp_path / "second", stop_at=47)
    assert torch.equal(trained(tmp_path / "second", stop_at=1), undisturbed)


def test_the_epoch_with_the_best_validation_loss_is_kept(tmp_path):
    worsening = iter(range(10))
    first_epoch = trained(tmp_path, validation_loss=lambda: next(worsening))
    assert (first_epoch - 1).abs().max() > 0.1
