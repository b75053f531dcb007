import numpy as np
import pytest
import torch

from intaglio.inference.bundle import Bundle, ModelRecord
from intaglio.inference.networks.byte_linear import store_in_bytes
from intaglio.training.export import export


@pytest.fixture
def layer():
    """Its inputs differ in size as a transformer's do, and each matters alike."""
    torch.manual_seed(0)
    sizes = torch.where(torch.arange(64) < 2, 100.0, 1.0)
    module = torch.nn.Sequential(torch.nn.Linear(64, 16))
    module[0].bias.data *= 0
    module[0].weight.data *= torch.logspace(-3, 0, 16)[:, None] / sizes
    inputs = torch.randn(40, 64) * sizes
    expected = module(inputs).detach().numpy()
    store_in_bytes(module, inputs)
    return module, inputs, expected


def test_a_few_large_inputs_do_not_drown_the_others(layer, tmp_path):
    module, inputs, expected = layer
    export(module, tmp_path, "layer", ModelRecord(), inputs.numpy())
    for answers in (module(inputs).numpy(), Bundle(tmp_path).network("layer")(inputs.numpy())):
        assert (np.linalg.norm(answers - expected, axis=0) < 0.03 * np.linalg.norm(expected, axis=0)).all()


def test_two_products_fit_into_16_bits(layer):
    levels = layer[0][0].levels
    assert levels.dtype == torch.int8
    assert 2 * 255 * int(levels.abs().max()) < 2**15
