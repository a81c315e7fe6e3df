import shutil

import pytest

from commands import ROOT, labels_from, run


@pytest.fixture(scope="session")
def repository(tmp_path_factory):
    """The working tree's files, committed to a repository elsewhere."""
    folder = tmp_path_factory.mktemp("repository")
    listing = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listing.split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    run("git", "init", "--initial-branch=main", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run("git", "-c", "user.name=test", "-c", "user.email=", "commit", "-m", "All", cwd=folder)
    return folder


@pytest.fixture(scope="session")
def labels():
    return labels_from(ROOT / "build/bin/kernwell")


@pytest.fixture(scope="session")
def package(tmp_path_factory):
    if not shutil.which("dpkg-deb"):
        pytest.skip("this system has no dpkg")
    folder = tmp_path_factory.mktemp("package")
    run("cpack", "--config", ROOT / "build/CPackConfig.cmake", cwd=folder)
    (deb,) = folder.glob("*.deb")
    return deb


@pytest.fixture(scope="session")
def prefix(tmp_path_factory):
    """An installation that has been moved."""
    folder = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", ROOT / "build", "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")
