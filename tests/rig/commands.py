"""What every refusal by the command line looks like."""


def assert_refused(done, cause):
    assert (done.status, done.out, done.err.count("\n")) == (1, "", 1)
    assert cause in done.err
