import pytest

from sandbox.chaos.run import empty_database


@pytest.fixture(scope="session")
def template():
    with empty_database() as path:
        yield path
