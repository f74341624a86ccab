import gc
import os

import pytest
from hypothesis import HealthCheck, settings

from scripts.local_cluster.cluster import Cluster
from scripts.local_cluster.programs import MissingProgramError
from scripts.local_cluster.servers import Servers

# Seeded, so that a run's result depends on the code alone.
settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")
pytest.register_assert_rewrite("tests.support")


@pytest.fixture(scope="session", autouse=True)
def _without_the_developers_own_settings():
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("STRATAMEM_")]:
            patch.delenv(name)
        yield


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """When tests run side by side, one process takes all that need the cluster's servers, and starts them once."""
    for item in items:
        given = item.callspec.params if hasattr(item, "callspec") else {}
        named = {*item.fixturenames, item.path.parent.name, *(v for v in given.values() if isinstance(v, str))}
        group = "cluster" if named & {"servers", "cluster"} else given.get("deployment", item.path.stem)
        item.add_marker(pytest.mark.xdist_group(group))


def pytest_collection_finish():
    """Or each full collection would walk thousands of tests and all that they import, for seconds."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(10_000)


def _skipped_without_its_programs(item):
    """Any test or fixture may call `programs.find`, and need not handle its error."""
    try:
        return (yield)
    except MissingProgramError as missing:
        reason = f"{item.path.name} needs a real program: {missing}"
    pytest.skip(reason)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_setup(item):
    return (yield from _skipped_without_its_programs(item))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    return (yield from _skipped_without_its_programs(item))


def _failed_if_skipped_in_ci(report):
    if os.environ.get("CI") and report.skipped and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"Nothing may be skipped in CI. {report.longrepr[-1]}"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return _failed_if_skipped_in_ci((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return _failed_if_skipped_in_ci((yield))


@pytest.fixture(scope="session")
def servers(tmp_path_factory):
    """Real `postgres`, `redis` and `search` servers, and the `environment` that names them."""
    with Servers(tmp_path_factory.mktemp("servers")) as running:
        yield running


@pytest.fixture(scope="session")
def cluster(servers, tmp_path_factory):
    """A running `Cluster`. It shares only OpenSearch, which is slow to start, and has its own alias there."""
    environment = {"STRATAMEM_PIPELINE__IDLE_SECONDS": "0.3", "STRATAMEM_REPORT__LOG_LEVEL": "debug"}
    with Cluster(tmp_path_factory.mktemp("cluster"), environment, search=servers.search) as running:
        yield running
