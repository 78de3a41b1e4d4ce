import pytest
from lab import jupyterlab
from playwright.sync_api import expect

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def running_lab(tmp_path_factory):
    with jupyterlab(tmp_path_factory.mktemp("lessons")) as lab:
        yield lab


@pytest.fixture
def lab(running_lab):
    yield running_lab
    assert running_lab.errors == []
