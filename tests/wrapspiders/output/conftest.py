import pytest

from tests.support.bookshop import open_shop


@pytest.fixture
def shop(site, tmp_path):
    return open_shop(site, tmp_path, count=24)


@pytest.fixture
def words(shop):
    return "wrap", "crawl", "books.json", shop.url(), "-s", "DOWNLOAD_DELAY=0", "-s", "RETRY_ENABLED=False"
