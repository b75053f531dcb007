import pytest

from tests.rig.cluster import IMPATIENT, Cluster
from tests.rig.servers import S3, Redis, eventually, program


@pytest.mark.skipif(
    not program("weed"), reason="needs SeaweedFS; `make test` installs it if micromamba is there"
)
def test_workers_that_share_no_disk_decide_through_s3_and_erasure_empties_it(
    tmp_path, sample_release, postgres, clip, monkeypatch
):
    with S3() as s3, Redis() as broker:
        for name, value in s3.environment.items():
            monkeypatch.setenv(name, value)
        places = {
            "INTAGLIO_DATABASE_URL": postgres.new_database(),
            "INTAGLIO_MEDIA_URL": "s3://media/a/prefix",
            "INTAGLIO_BROKER_URL": broker.url,
        }
        with Cluster(tmp_path, sample_release, IMPATIENT | places) as cluster:
            case = cluster.submit(clip)
            cluster.assert_promise_kept([case], clip)
            assert cluster.http.get(f"/v1/cases/{case}/files/captures/0").content == clip.read_bytes()
            eventually(lambda: not list(cluster.records.store.names(f"cases/{case}/work")))
            cluster.http.post(f"/v1/cases/{case}/erasure").raise_for_status()
            keys = [entry["path"] for entry in s3.objects().list().collect()]
            assert [key for key in keys if case in key] == [f"a/prefix/erasures/{case}"]
            s3.kill()
            assert cluster.post(clip).status_code == 503
