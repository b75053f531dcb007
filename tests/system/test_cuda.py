import pytest

from intaglio.inference.runtime import resolve
from intaglio.samples import SAMPLES
from tests.rig.cluster import Cluster
from tests.rig.servers import eventually

pytestmark = pytest.mark.skipif(resolve("auto") != "cuda", reason="needs a CUDA GPU")


def test_a_cuda_worker_decides_a_backlog_as_the_cpu_does(tmp_path, sample_release, redis):
    cluster = Cluster(tmp_path, sample_release, {"INTAGLIO_BROKER_URL": redis.url})
    cluster.commands["gpu"] = ["worker", "--queue", "gpu", "--device", "cuda"]
    with cluster:
        eventually(cluster.ready)
        cases = {cluster.submit(sample.path): sample.path for sample in 2 * SAMPLES}
        for case_id, path in cases.items():
            assert cluster.ended(case_id).status == "decided"
            result, expected = cluster.http.get(f"/v1/cases/{case_id}").json(), cluster.undisturbed((path,))
            assert (result["verdict"], result["reasons"]) == (expected["verdict"], expected["reasons"])
            for name, check in expected["checks"].items():
                assert result["checks"][name]["score"] == pytest.approx(check["score"], abs=0.05)
