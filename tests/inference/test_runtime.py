import numpy as np
import pytest
import torch

from intaglio.errors import InputError
from intaglio.folders import SHIPPED
from intaglio.inference import runtime
from intaglio.inference.bundle import Bundle
from intaglio.inference.torch_runtime import TorchNetwork, load_module
from intaglio.training.export import agreement

BUNDLE = Bundle(SHIPPED / "bundle")
NETWORKS = sorted(path.stem for path in BUNDLE.path.glob("*.onnx"))


def inputs_of(name, count):
    return np.random.default_rng(0).integers(0, 256, (count, *BUNDLE.record(name).input_shape), np.uint8)


class Cramped(torch.nn.Module):
    """Doubles its inputs, on a device with room for only so many."""

    def __init__(self, room):
        super().__init__()
        self.room, self.batches = room, []

    def forward(self, inputs):
        self.batches.append(len(inputs))
        if len(inputs) > self.room:
            raise torch.OutOfMemoryError
        return 2.0 * inputs


@pytest.mark.parametrize("name", NETWORKS)
def test_pytorch_gives_the_answers_of_onnx(name):
    inputs = inputs_of(name, 2)
    inputs.flags.writeable = False
    module = load_module(BUNDLE, name)
    answers = TorchNetwork(module, "cpu")(inputs)
    assert answers.dtype == np.float32
    np.testing.assert_allclose(answers, BUNDLE.network(name)(inputs), rtol=2e-3, atol=agreement(module))


@pytest.mark.parametrize("name", ["deepqd", "overview", "hologram"])
def test_an_answer_does_not_depend_on_what_shares_its_batch(name):
    network, inputs = BUNDLE.network(name), inputs_of(name, 2 * runtime.CPU_BATCH + 1)
    alone = np.concatenate([network(one[None]) for one in inputs])
    np.testing.assert_allclose(network(inputs), alone, rtol=1e-4, atol=1e-4)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
@pytest.mark.parametrize("name", ["deepqd", "overview", "hologram"])
def test_cuda_gives_the_answers_of_onnx_in_half_precision(name):
    inputs = inputs_of(name, 9)
    expected, answers = (BUNDLE.network(name, device)(inputs) for device in ("cpu", "cuda"))
    assert np.linalg.norm(answers - expected) < 0.05 * np.linalg.norm(expected)


@pytest.mark.parametrize("room", [1, 3, 11])
def test_a_batch_that_does_not_fit_is_split_and_keeps_its_order(room):
    inputs = np.arange(22, dtype=np.uint8).reshape(11, 2)
    assert TorchNetwork(Cramped(room), "cpu")(inputs).tolist() == (2 * inputs).tolist()


def test_a_batch_that_fits_is_one_forward_pass():
    module = Cramped(100)
    TorchNetwork(module, "cpu")(np.zeros((100, 2), np.uint8))
    assert module.batches == [100]


def test_running_out_of_memory_on_a_single_input_is_an_error():
    with pytest.raises(torch.OutOfMemoryError):
        TorchNetwork(Cramped(0), "cpu")(np.zeros((4, 2), np.uint8))


def test_a_network_is_loaded_once():
    assert BUNDLE.network("mrz") is BUNDLE.network("mrz")


@pytest.mark.parametrize(("available", "chosen"), [(False, "cpu"), (True, "cuda")])
def test_auto_takes_a_gpu_where_there_is_one(monkeypatch, available, chosen):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: available)
    assert runtime.resolve.__wrapped__("auto") == chosen
    assert runtime.resolve.__wrapped__("cpu") == "cpu"


def test_asking_for_cuda_without_a_gpu_is_refused(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(InputError, match="needs a CUDA GPU"):
        runtime.resolve.__wrapped__("cuda")
